import { formatCount } from "@/components/ui/format";
import { TextLink } from "@/components/ui/text-link";
import { jobPath } from "@/lib/jobs/paths";
import { meaningOf, type Result } from "./results";

function Trouble({ result, count, jobs }: Result) {
  const { text, advice } = meaningOf(result);
  const links = new Map(jobs.map((job) => [jobPath(job.source, job.jobId), job]));
  const messages = [...new Set([...links.values()].map((job) => job.message))];
  return (
    <li>
      <p>
        <span className="font-medium">
          {formatCount(count)} {text}.
        </span>{" "}
        {advice}
      </p>
      {messages.map((message) => (
        <div key={message} className="mt-1">
          {message && <p className="text-muted">{message}</p>}
          <p className="flex flex-wrap gap-x-3 gap-y-1 font-mono text-xs">
            {[...links].map(
              ([path, job]) =>
                job.message === message && (
                  <TextLink key={path} href={path}>
                    {job.jobId}
                  </TextLink>
                ),
            )}
          </p>
        </div>
      ))}
      {count > jobs.length && <p className="text-muted">And {formatCount(count - jobs.length)} more.</p>}
    </li>
  );
}

/** The jobs for which a run did not work, each under the words of the provider or the app. */
export function Troubles({ results, open }: { results: Result[]; open: boolean }) {
  const troubles = results.filter(
    ({ result, jobs }) => meaningOf(result).is === "trouble" && jobs.length > 0,
  );
  if (troubles.length === 0) return null;
  return (
    <details open={open} className="wrap-anywhere">
      <summary className="cursor-pointer text-muted">Which jobs, and why</summary>
      <ul className="mt-1 flex max-h-56 flex-col gap-2 overflow-y-auto">
        {troubles.map((trouble) => (
          <Trouble key={trouble.result} {...trouble} />
        ))}
      </ul>
    </details>
  );
}
