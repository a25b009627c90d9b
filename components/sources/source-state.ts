import type { Concern } from "@/lib/overview/schemas";
import type { SourceView } from "@/lib/sources/schemas";

/** A concern leads to the source's page, or to a list that is filtered to the source. */
export function concernsAbout(slug: string, concerns: Concern[]): Concern[] {
  return concerns.filter(({ path }) => {
    const [page, query] = path.split(/[?#]/);
    return page === `/sources/${slug}` || new URLSearchParams(query).get("source") === slug;
  });
}

/** By the start of a concern's id. Others, such as a failing model, are no fault of the source. */
const TROUBLES: Record<string, string> = {
  rejected: "recent rejections",
  source_silent: "unusually quiet",
  provider_api: "API call failed",
  given_up: "jobs given up",
  missed: "missed jobs",
  missed_search: "missed-job check stuck",
  overdue: "jobs overdue",
  unrecognized: "unrecognized events",
};

const GOING_ON: Concern["kind"][] = ["alert", "provider_api", "missed_search", "overdue"];

/** Dismissing settles what has happened, such as a job given up. It does not end what is still going on. */
export const isUnsettled = ({ dismissed, kind }: Concern) => !dismissed || GOING_ON.includes(kind);

type Facts = Pick<SourceView, "canVerify" | "connected" | "rejected">;

/** The one thing to say of a source. `concerns` are its own, dismissed or not, the most pressing first. */
export function sourceState(
  { canVerify, connected, rejected }: Facts,
  concerns: Concern[],
  isQuiet: boolean,
) {
  if (!canVerify) {
    return connected || rejected > 0
      ? ({ look: "broken", words: "rejecting until set up" } as const)
      : ({ look: "unused", words: "not set up" } as const);
  }
  if (!connected && concerns.some(({ id }) => id.startsWith("rejected:")))
    return { look: "broken", words: "only rejections so far" } as const;
  for (const { id, kind } of concerns.filter(isUnsettled)) {
    const words = TROUBLES[id.slice(0, id.indexOf(":"))];
    if (words) return { look: kind === "alert" ? "broken" : "troubled", words } as const;
  }
  if (!connected)
    return {
      look: "waiting",
      words: rejected > 0 ? "only rejections so far" : "waiting for a real delivery",
    } as const;
  return isQuiet
    ? ({ look: "quiet", words: "quiet for over a day" } as const)
    : ({ look: "receiving", words: "receiving" } as const);
}
