import { withQuery } from "@/components/ui/api";
import { JsonView } from "@/components/ui/json-view";
import { Fact, Facts } from "@/components/ui/layout";
import { TextLink } from "@/components/ui/text-link";
import { filterablePair, type MetadataPair, metadataValueOf } from "@/lib/jobs/metadata-pairs";
import type { Job } from "@/lib/jobs/schemas";

const titleOf = ({ key, value }: MetadataPair) => `Show only jobs whose ${key} is ${value}`;
const textOf = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

interface MetadataCellProps {
  job: Job;
  name: string;
  onFilter: (pair: MetadataPair) => void;
}

/** One value in a row of the list. Nothing if the job lacks it. */
export function MetadataCell({ job, name, onFilter }: MetadataCellProps) {
  const value = metadataValueOf(job.metadata, name);
  const pair = filterablePair(name, value);
  if (value === null) return null;
  if (!pair) return <span className="block truncate">{textOf(value)}</span>;
  return (
    <button
      type="button"
      title={titleOf(pair)}
      onClick={() => onFilter(pair)}
      className="link block max-w-full truncate py-1 text-left"
    >
      {pair.value}
    </button>
  );
}

/** All of a job's metadata. A value that can be filtered by leads to the jobs that share it. */
export function JobMetadata({ metadata }: { metadata: Record<string, unknown> }) {
  const entries = Object.entries(metadata).sort(([one], [other]) => one.localeCompare(other));
  return (
    <Facts>
      {entries.map(([key, value]) => {
        const pair = filterablePair(key, value);
        return (
          <Fact key={key} name={<span className="wrap-anywhere block max-w-48">{key}</span>}>
            {pair ? (
              <TextLink
                href={withQuery("/jobs", { metadataKey: key, metadataValue: pair.value })}
                title={titleOf(pair)}
              >
                {pair.value}
              </TextLink>
            ) : value && typeof value === "object" ? (
              <JsonView text={JSON.stringify(value)} />
            ) : (
              textOf(value)
            )}
          </Fact>
        );
      })}
    </Facts>
  );
}
