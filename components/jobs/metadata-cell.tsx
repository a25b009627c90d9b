import { filterablePair, type MetadataPair, metadataValueOf } from "@/lib/jobs/metadata-pairs";
import type { Job } from "@/lib/jobs/schemas";

export const titleOf = ({ key, value }: MetadataPair) => `Show only jobs whose ${key} is ${value}`;
export const textOf = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

interface MetadataCellProps {
  job: Job;
  name: string;
  onFilter: (pair: MetadataPair) => void;
}

/** One value in a row of the list. An empty line if the job lacks it. */
export function MetadataCell({ job, name, onFilter }: MetadataCellProps) {
  const value = metadataValueOf(job.metadata, name);
  const pair = filterablePair(name, value);
  if (value === null) return <p />;
  if (!pair) return <p>{textOf(value)}</p>;
  return (
    <button type="button" title={titleOf(pair)} onClick={() => onFilter(pair)}>
      {pair.value}
    </button>
  );
}
