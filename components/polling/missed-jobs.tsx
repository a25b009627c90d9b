import { useEffect, useState } from "react";
import { UncertainJobsForm } from "@/components/sources/uncertain-jobs-form";
import { useApiMutation, withQuery } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { CopyText } from "@/components/ui/copy";
import { Confirm } from "@/components/ui/dialog";
import { Checkbox } from "@/components/ui/form";
import { plural } from "@/components/ui/format";
import { Card, Section } from "@/components/ui/layout";
import { Pager } from "@/components/ui/list-view";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { TextLink } from "@/components/ui/text-link";
import { usePaged } from "@/components/ui/use-paged";
import type { MissedChoice, MissedJob, SourceApi } from "@/lib/polling/schemas";
import type { SourceView } from "@/lib/sources/schemas";
import { ListCheck } from "./list-check";
import { MissedSearch } from "./missed-search";
import { NoAccessNotice } from "./use-source-api";

const ANCHOR = "missed-jobs";

interface FindsProps {
  jobs: MissedJob[];
  chosen: string[];
  onChoose: (jobIds: string[]) => void;
}

function FindsTable({ jobs, chosen, onChoose }: FindsProps) {
  return (
    <Card flush>
      <Table label="Missed jobs">
        <thead>
          <tr>
            <Th className="w-0">
              <span className="sr-only">Select</span>
            </Th>
            <Th>Job</Th>
            <Th>Status</Th>
            <Th>Model</Th>
            <Th>Sent to</Th>
            <Th>Finished</Th>
          </tr>
        </thead>
        <tbody>
          {jobs.map(({ jobId, status, model, webhookOrigin, finishedAt }) => (
            <Tr key={jobId}>
              <Td className="pr-0">
                <Checkbox
                  label={<span className="sr-only">Select {jobId}</span>}
                  checked={chosen.includes(jobId)}
                  onChange={({ target }) =>
                    onChoose(target.checked ? [...chosen, jobId] : chosen.filter((id) => id !== jobId))
                  }
                />
              </Td>
              <Td className="max-w-80">
                <CopyText text={jobId} />
              </Td>
              <Td>{status}</Td>
              <Td className="whitespace-nowrap">{model}</Td>
              <Td className="whitespace-nowrap">
                {webhookOrigin ?? <span className="text-muted">Not known</span>}
              </Td>
              <Td className="text-muted">
                <RelativeTime time={finishedAt} />
              </Td>
            </Tr>
          ))}
        </tbody>
      </Table>
    </Card>
  );
}

function Finds({ source }: { source: string }) {
  const path = `/sources/${source}/missed-jobs` as const;
  const { query, newer, older } = usePaged(path, { keyOf: (job) => job.jobId });
  const [ticked, setChosen] = useState<string[]>([]);
  const [confirming, setConfirming] = useState(false);
  const onSuccess = () => {
    setChosen([]);
    setConfirming(false);
  };
  const importing = useApiMutation("POST", `${path}/import`, { onSuccess });
  const dismissing = useApiMutation("POST", `${path}/dismiss`, {
    onSuccess,
  });

  // The finds appear after the page has loaded, which is too late for the browser to follow an alert's link here.
  useEffect(() => {
    if (query.isSuccess && location.hash === `#${ANCHOR}`) document.getElementById(ANCHOR)?.scrollIntoView();
  }, [query.isSuccess]);

  const jobs = query.data?.data ?? [];
  // A tick on another page, or on a job that has arrived since, cannot be seen and so does not count.
  const chosen = ticked.filter((id) => jobs.some(({ jobId }) => jobId === id));
  // What fits on one page is named, so that a job found meanwhile is not taken unseen.
  const jobIds = chosen.length > 0 ? chosen : newer || older ? undefined : jobs.map((job) => job.jobId);
  const choice: MissedChoice = jobIds ? { jobIds } : { all: true };
  const which = jobIds ? plural(jobIds.length, "job") : "all missed jobs";

  return (
    <>
      {importing.data && (
        <Notice tone="good">
          Imported {plural(importing.data.count, "job")}.{" "}
          <TextLink href={withQuery("/jobs", { source })}>See the jobs</TextLink>
        </Notice>
      )}
      <ErrorNotice error={query.error ?? dismissing.error} />
      {(jobs.length > 0 || newer) && (
        <>
          <FindsTable jobs={jobs} chosen={chosen} onChoose={setChosen} />
          <div className="flex flex-wrap items-center gap-2">
            <Button variant="primary" needs="operate" onClick={() => setConfirming(true)}>
              Import {which}
            </Button>
            <Button
              needs="operate"
              busy={dismissing.isPending}
              onClick={() => dismissing.mutate(choice)}
              className="mr-auto"
            >
              Dismiss {which}
            </Button>
            <Pager newer={newer} older={older} />
          </div>
        </>
      )}
      <Confirm
        open={confirming}
        onClose={() => setConfirming(false)}
        title={`Import ${which}?`}
        confirmLabel="Import"
        onConfirm={() => importing.mutate(choice)}
        busy={importing.isPending}
        error={importing.error}
      >
        <p>
          Each is polled, stored and forwarded to your app like any other job. Landfall cannot be sure that
          these were meant for this source, so leave out any that were for another endpoint.
        </p>
      </Confirm>
    </>
  );
}

export function MissedJobs({ source, api }: { source: SourceView; api: SourceApi }) {
  return (
    <div id={ANCHOR} className="min-w-0">
      <Section
        title="Missed jobs"
        description={`Finished jobs in ${api.providerLabel}'s list that Landfall never saw. One that names this source's URL is imported by itself.`}
      >
        <Card className="flex flex-col gap-3">
          <NoAccessNotice source={source.slug} api={api} to="check that list" />
          <ListCheck source={source} />
          <Finds source={source.slug} />
          <hr />
          <MissedSearch source={source.slug} disabled={api.access !== "ready"} />
          <hr />
          <UncertainJobsForm source={source} />
        </Card>
      </Section>
    </div>
  );
}
