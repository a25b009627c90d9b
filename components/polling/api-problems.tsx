import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import type { ApiProblem } from "@/lib/polling/schemas";

const RETRIES = "Landfall will try again.";

const ADVICE: Record<ApiProblem["failure"], { title: string; advice: string; needsPerson?: true }> = {
  unauthorized: {
    title: "refuses the API key",
    advice: "Enter a valid key for this API URL. Overdue jobs are polled as soon as you do.",
    needsPerson: true,
  },
  forbidden: {
    title: "does not let this key make the call",
    advice: "Give the key the scope that the call needs, or enter one that has it.",
    needsPerson: true,
  },
  rate_limited: { title: "asked Landfall to slow down", advice: "Calls wait for as long as it asked." },
  unavailable: { title: "is not available", advice: RETRIES },
  timeout: { title: "did not answer in time", advice: RETRIES },
  malformed: { title: "sent a reply that cannot be read", advice: `Check the API URL. ${RETRIES}` },
  refused: { title: "redirected the call", advice: "Check the API URL.", needsPerson: true },
};

export const problemTitle = ({ failure }: ApiProblem, provider: string) =>
  `${provider} ${ADVICE[failure].title}`;

interface ProblemProps {
  problem: ApiProblem;
  provider: string;
  action?: ReactNode;
}

export function ApiProblemNotice({ problem, provider, action }: ProblemProps) {
  const { calls, failure, message, at, ongoing, pausedUntil } = problem;
  const { advice, needsPerson } = ADVICE[failure];
  const what = (
    <p className="wrap-anywhere">
      {calls === "writes" ? "A redelivery" : "A poll or search"} failed <RelativeTime time={at} />. {message}
    </p>
  );
  if (!ongoing) return <div className="text-muted">{what}</div>;
  // Nothing tries a redelivery again, so its failure says little about the present.
  if (calls === "writes") {
    return (
      <Notice tone="warn" title="The last redelivery failed" action={action}>
        {what}
        <p>{failure === "forbidden" ? advice : "This notice stays until a redelivery works."}</p>
      </Notice>
    );
  }
  return (
    <Notice tone={needsPerson ? "bad" : "warn"} title={problemTitle(problem, provider)} action={action}>
      {what}
      <p>
        {advice}{" "}
        {pausedUntil && (
          <>
            Background calls resume <RelativeTime time={pausedUntil} />.
          </>
        )}
      </p>
    </Notice>
  );
}
