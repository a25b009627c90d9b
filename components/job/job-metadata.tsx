import { textOf, titleOf } from "@/components/jobs/job-metadata";
import { withQuery } from "@/components/ui/api";
import { JsonView } from "@/components/ui/json-view";
import { Fact, Facts } from "@/components/ui/layout";
import { TextLink } from "@/components/ui/text-link";
import { filterablePair } from "@/lib/jobs/metadata-pairs";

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
