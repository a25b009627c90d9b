import { textOf, titleOf } from "@/components/jobs/metadata-cell";
import { withQuery } from "@/components/ui/api";
import { JsonView } from "@/components/ui/json-view";
import { filterablePair } from "@/lib/jobs/metadata-pairs";
import { Fact, FactLink, FactList } from "./fact-list";

/** All of a job's metadata. A value that can be filtered by leads to the jobs that share it. */
export function JobMetadata({ metadata }: { metadata: Record<string, unknown> }) {
  const entries = Object.entries(metadata).sort(([one], [other]) => one.localeCompare(other));
  return (
    <FactList title="Metadata">
      {entries.map(([key, value]) => {
        const pair = filterablePair(key, value);
        return (
          <Fact key={key} name={key} isWide={typeof value === "object" && value !== null}>
            {pair ? (
              <FactLink
                href={withQuery("/jobs", { metadataKey: key, metadataValue: pair.value })}
                title={titleOf(pair)}
              >
                {pair.value}
              </FactLink>
            ) : value && typeof value === "object" ? (
              <JsonView text={JSON.stringify(value)} />
            ) : (
              textOf(value)
            )}
          </Fact>
        );
      })}
    </FactList>
  );
}
