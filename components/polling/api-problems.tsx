import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import type { ApiProblem } from "@/lib/polling/schemas";

const RETRIES = "Polls are tried again by themselves.";

const ADVICE: Record<ApiProblem["failure"], { title: string; advice: string; needsPerson?: true }> = {
  unauthorized: {
    title: "refuses the API key",
    advice: "Enter a valid key for this API URL. Overdue jobs wait, and are then polled at once.",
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
  refused: { title: "sent Landfall elsewhere", advice: "Check the API URL.", needsPerson: true },
};

export const problemTitle = ({ failure }: ApiProblem, provider: string) =>
  `${provider} ${ADVICE[failure].title}`;

export function ApiProblemNotice({ problem, provider }: { problem: ApiProblem; provider: string }) {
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
      <Notice tone="warn" title="The last redelivery failed">
        {what}
        <p>{failure === "forbidden" ? advice : "This stays until another one works."}</p>
      </Notice>
    );
  }
  return (
    <Notice tone={needsPerson ? "bad" : "warn"} title={problemTitle(problem, provider)}>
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
