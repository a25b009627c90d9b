import { useState } from "react";
import { SettingGroup } from "@/components/sources/setting-group";
import { UncertainJobsForm } from "@/components/sources/uncertain-jobs-form";
import { useApiMutation, withQuery } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { CopyText } from "@/components/ui/copy";
import { Confirm } from "@/components/ui/dialog";
import { Checkbox } from "@/components/ui/form";
import { plural } from "@/components/ui/format";
import { Card } from "@/components/ui/layout";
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

interface FindsProps {
  jobs: MissedJob[];
  chosen: string[];
  onChoose: (jobIds: string[]) => void;
}

function FindsTable({ jobs, chosen, onChoose }: FindsProps) {
  return (
    <Card flush>
      <Table label="Missed jobs" className="stacked-table">
        <thead>
          <tr>
            <Th className="w-0">
              <span className="sr-only">Select</span>
            </Th>
            <Th>Job</Th>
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
              <Td className="wrap-anywhere max-md:w-5/6 md:py-2">
                <CopyText text={jobId} wrap />
                <p className="text-muted text-xs">{[status, model].filter(Boolean).join(" · ")}</p>
              </Td>
              <Td data-label="Sent to" className="wrap-anywhere">
                {webhookOrigin ?? <span className="text-muted">unknown</span>}
              </Td>
              <Td data-label="Finished" className="text-muted">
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
          <TextLink href={withQuery("/jobs", { source })}>View jobs</TextLink>
        </Notice>
      )}
      <ErrorNotice error={query.error ?? dismissing.error} />
      {query.data && jobs.length === 0 && !newer && <p>No missed job is waiting for your decision.</p>}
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
          Each is fetched from the provider, stored and forwarded to your app. Landfall cannot be sure that
          these were meant for this source, so leave out any that were for another endpoint.
        </p>
      </Confirm>
    </>
  );
}

export function MissedJobs({ source, api }: { source: SourceView; api: SourceApi }) {
  return (
    <>
      <SettingGroup
        title="Missed jobs"
        description={`Jobs that finished at ${api.providerLabel} with no webhook reaching Landfall. Those sent to this source's URL are imported for you. The rest wait here.`}
      >
        <NoAccessNotice source={source.slug} api={api} to="look for missed jobs" />
        <Finds source={source.slug} />
        <ListCheck source={source} />
      </SettingGroup>
      <SettingGroup title="Search the past" description="Look through an earlier period, such as an outage.">
        <MissedSearch source={source.slug} disabled={api.access !== "ready"} />
      </SettingGroup>
      <SettingGroup title="Uncertain jobs" description="A change applies to jobs that are found later.">
        <UncertainJobsForm source={source} />
      </SettingGroup>
    </>
  );
}
