import { formatCount, plural } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import type { ErasePreview as Preview } from "@/lib/retention/schemas";

interface Props {
  preview: Preview;
  /** The preview's own filter always ends at the present. */
  isNarrowedByTime: boolean;
}

export function ErasePreview({ preview, isNarrowedByTime }: Props) {
  const { jobs, alreadyErased, awaitingForwards, unfinished, files, deliveries, filter } = preview;
  const { metadataKey = [], metadataValue = [], q, to, ...others } = filter ?? {};
  const values = [metadataValue].flat();
  const pairs = [metadataKey].flat().map((key, place) => `${key} = ${values[place]}`);
  const isNarrowed = isNarrowedByTime || q || Object.keys(others).length > 0;
  return (
    <>
      <p role="status" className="wrap-anywhere">
        <strong className="font-semibold">{plural(jobs, "job")}</strong>{" "}
        {!filter ? "selected" : pairs.length > 0 ? `with ${pairs.join(" and ")}` : "in this filter"}.
        {alreadyErased > 0 && ` ${formatCount(alreadyErased)} of them already erased.`}
      </p>
      {q && (
        <Notice tone="warn">
          The search finds “{q}” in any part of an id, model, prompt, error or metadata value. It may match
          other customers' jobs.
        </Notice>
      )}
      {pairs.length > 0 && isNarrowed && (
        <Notice tone="warn">Other filters are set too. Jobs that they leave out keep their content.</Notice>
      )}
      <div>
        <p className="mb-1 font-medium">These go for good</p>
        <ul className="list-disc pl-5">
          {jobs > 0 && (
            <>
              <li>Each job's prompt, metadata, outputs and error</li>
              <li>Its deliveries' bodies, headers and URL queries, and your app's replies</li>
            </>
          )}
          {files > 0 && <li>{plural(files, "kept file")}</li>}
          {deliveries > 0 && (
            <li>
              {plural(deliveries, "rejected or unrecognized delivery", "rejected or unrecognized deliveries")}{" "}
              with that metadata in the URL and no job here
            </li>
          )}
        </ul>
      </div>
      <p className="text-muted">
        Ids, outcomes, models and costs stay, but Usage can no longer group these jobs by their metadata.
        Backups, the provider's files and what your app has received are not touched.
      </p>
      {awaitingForwards > 0 && (
        <Notice
          tone="warn"
          title={`${plural(awaitingForwards, "job has", "jobs have")} an undelivered forward`}
        >
          What a forward needs is kept until it is delivered, and then goes by itself.
        </Notice>
      )}
      {unfinished > 0 && (
        <Notice tone="warn" title={`${plural(unfinished, "job is", "jobs are")} not finished`}>
          Your app will get the outcome without metadata. Then that is erased too.
        </Notice>
      )}
    </>
  );
}
