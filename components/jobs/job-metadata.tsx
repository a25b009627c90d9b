import { filterablePair, type MetadataPair, metadataValueOf } from "@/lib/jobs/metadata-pairs";
import type { Job } from "@/lib/jobs/schemas";

export const titleOf = ({ key, value }: MetadataPair) => `Show only jobs whose ${key} is ${value}`;
export const textOf = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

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
