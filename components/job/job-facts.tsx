import { DUPLICATES_MEANING, RETRIES_MEANING } from "@/components/jobs/count-meanings";
import { marksOf } from "@/components/jobs/job-marks";
import { AddPrice } from "@/components/prices/add-price";
import { withQuery } from "@/components/ui/api";
import { Badge } from "@/components/ui/badge";
import { CopyText } from "@/components/ui/copy";
import { Count, Usd } from "@/components/ui/figures";
import { formatCount, formatExactUsd, formatSeconds, formatUsd } from "@/components/ui/format";
import { Hint } from "@/components/ui/hint";
import { RelativeTime } from "@/components/ui/relative-time";
import type { Job } from "@/lib/jobs/schemas";
import { sourcePath } from "@/lib/sources/paths";
import { Fact, FactLink, FactList } from "./fact-list";

const UNKNOWN = <span className="text-muted">Unknown</span>;

function Cost({ job: { costUsd, estimatedUsd, outcome, model, source, test } }: { job: Job }) {
  const amount = costUsd ?? estimatedUsd;
  if (amount === null) {
    return (
      <div className="flex flex-wrap items-center gap-x-3">
        {UNKNOWN}
        {outcome === "completed" && !test && model && <AddPrice model={model} source={source} />}
      </div>
    );
  }
  const exact = formatExactUsd(amount);
  if (costUsd !== null) {
    return (
      <>
        <Usd amount={amount} />
        {exact !== formatUsd(amount) && <Hint about="the cost">Exactly {exact}</Hint>}
      </>
    );
  }
  return (
    <>
      ~<Usd amount={amount} /> <span className="text-muted">estimated</span>
      <Hint about="the estimate">
        The provider has reported no cost. {exact} comes from your app or your price list.
      </Hint>
    </>
  );
}

export function JobFacts({ job, requestedDuplicates = 0 }: { job: Job; requestedDuplicates?: number }) {
  const { source, model, durationSeconds, queuedSeconds, computeSeconds } = job;
  return (
    <FactList title="Details">
      {marksOf(job).map(({ label, tone, meaning }) => (
        <Fact key={label} name={<Badge tone={tone}>{label}</Badge>}>
          {meaning}
        </Fact>
      ))}
      <Fact name="Model">
        {model ? (
          <FactLink href={withQuery("/jobs", { model })} title="Show this model's jobs">
            {model}
          </FactLink>
        ) : (
          UNKNOWN
        )}
      </Fact>
      <Fact name="Source">
        <FactLink href={sourcePath(source)}>{source}</FactLink>
      </Fact>
      <Fact name="Job id">
        <CopyText text={job.jobId} wrap className="-my-0.5" />
      </Fact>
      <Fact name="Cost">
        <Cost job={job} />
      </Fact>
      {job.outcome !== "pending" && (
        <Fact name="Duration">{durationSeconds === null ? UNKNOWN : formatSeconds(durationSeconds)}</Fact>
      )}
      {queuedSeconds !== null && <Fact name="Queue time">{formatSeconds(queuedSeconds)}</Fact>}
      {computeSeconds !== null && <Fact name="Compute time">{formatSeconds(computeSeconds)}</Fact>}
      <Fact name="First seen">
        <RelativeTime time={job.createdAt} />
      </Fact>
      <Fact name="Duplicates">
        <Count value={job.duplicates} />
        {requestedDuplicates > 0 && (
          <span className="text-muted"> ({formatCount(requestedDuplicates)} from Redeliver)</span>
        )}
        <Hint about="duplicates">{DUPLICATES_MEANING}</Hint>
      </Fact>
      <Fact name="Retries">
        <Count value={job.retries} />
        <Hint about="retries">{RETRIES_MEANING}</Hint>
      </Fact>
    </FactList>
  );
}
