"use client";

import { parseAsBoolean, useQueryState } from "nuqs";
import { apiPath, useApi } from "@/components/ui/api";
import { Choice, Choices } from "@/components/ui/choices";
import { filterLook } from "@/components/ui/filter-select";
import { Checkbox } from "@/components/ui/form";
import { formatCount } from "@/components/ui/format";
import { Hint } from "@/components/ui/hint";
import { PageHeader } from "@/components/ui/layout";
import { ListView } from "@/components/ui/list-view";
import { useTimeZone } from "@/components/ui/preferences";
import { SidePanel } from "@/components/ui/side-panel";
import { EmptyState, NoMatches } from "@/components/ui/states";
import { pinRange } from "@/components/ui/time-range";
import { useList } from "@/components/ui/use-list";
import type { DeliveryRow } from "@/lib/deliveries/schemas";
import { DeliveryTable } from "./delivery-table";
import { DeliveryView } from "./delivery-view";
import { GroupsTable } from "./groups-table";
import { RecoverAll } from "./recover-all";
import type { RecoveryFilter } from "./recovery-offer";
import { RecoveryOffer } from "./recovery-offer";
import { NO_FILTERS, RejectedFilters, useRejectedState, VIEWS } from "./rejected-filters";

const WORDS = {
  rejected: {
    tab: "Rejected",
    description:
      "Webhooks that failed verification. They are kept, so you can fix the cause and recover them.",
    empty: "A request that fails verification is kept here, with its cause.",
    action: "Recover all",
    job: "Claimed job",
  },
  unrecognized: {
    tab: "Unrecognized",
    description:
      "Verified webhooks in which Landfall found no job event. They are kept, and can be read again.",
    empty: "Test pings and events of a new kind would be kept here.",
    action: "Read all again",
    job: "Job",
  },
};

const UNSETTLED = parseAsBoolean.withDefault(false).withOptions({ history: "push" });

/** The list of its millisecond, which is cheaper than its own route with a diagnosis. */
const rowPath = ({ receivedAt: from }: DeliveryRow) =>
  apiPath("/deliveries", { from, to: new Date(Date.parse(from) + 1).toISOString(), limit: 200 });

export function RejectedPage() {
  const timeZone = useTimeZone();
  const [{ view, selected: _, ...chosen }, set] = useRejectedState();
  const [needsAttention, setNeedsAttention] = useQueryState("needsAttention", UNSETTLED);
  // An id copied from a body or a log line often brings its quotes and comma along.
  const jobId = chosen.jobId?.replace(/^\s*(["'`])(.+)\1,?\s*$/, "$2");
  const given = Object.entries({ ...chosen, jobId, needsAttention: needsAttention ? "true" : null }).flatMap(
    ([name, value]) => (value?.trim() ? [[name, value.trim()]] : []),
  );
  const clear = () => {
    set(NO_FILTERS);
    setNeedsAttention(null);
  };
  const filter = {
    verdict: view,
    ...(Object.fromEntries(given) as Pick<RecoveryFilter, keyof typeof chosen | "needsAttention">),
  };
  const list = useList(apiPath("/deliveries", filter), { keyOf: ({ id }) => id, rowPath });
  const allGroups = useApi("/deliveries/groups", { live: true }).data?.data;
  const groupsOf = (verdict: string) => allGroups?.filter((group) => group.verdict === verdict) ?? [];
  const groups = groupsOf(view);
  // Choosing a problem also sets its source, and must leave the other problems within reach.
  const onlySource = chosen.reason ? null : chosen.source;
  const shownGroups = groups.filter(({ source }) => !onlySource || source === onlySource);
  const words = WORDS[view];

  return (
    <>
      <PageHeader
        title="Rejected"
        description={words.description}
        actions={
          <Choices label="Verdict">
            {VIEWS.map((name) => (
              <Choice
                key={name}
                isChosen={name === view}
                onClick={() => set({ view: name, reason: null, selected: null })}
              >
                {WORDS[name].tab}
                <span className="font-normal text-muted tabular-nums">
                  {allGroups && formatCount(groupsOf(name).reduce((sum, { count }) => sum + count, 0))}
                  {groupsOf(name).some(({ countIsExact }) => !countIsExact) && "+"}
                </span>
              </Choice>
            ))}
          </Choices>
        }
      />
      {!list.selectedKey &&
        [...new Set(shownGroups.map(({ source }) => source))]
          .sort()
          .map((source) => (
            <RecoveryOffer key={`${view} ${source}`} source={source} verdict={view} namesSource />
          ))}
      {shownGroups.length > 0 && (
        <GroupsTable
          groups={shownGroups}
          isChosen={({ source, reason }) => source === chosen.source && reason === chosen.reason}
          onChoose={({ source, reason, latestId }) => {
            clear();
            set({ source, reason, selected: latestId });
          }}
        />
      )}
      {(groups.length > 0 || given.length > 0) && (
        <div className="mt-3 flex flex-wrap items-center gap-x-1 gap-y-1.5">
          <RejectedFilters />
          <div className="flex items-center">
            <Checkbox
              label="Needs attention"
              checked={needsAttention}
              onChange={({ target }) => setNeedsAttention(target.checked)}
              className={filterLook(needsAttention)}
            />
            <Hint about="this filter">
              Deliveries from the last 24 hours that nobody has dismissed, and whose job has not arrived
              since.
            </Hint>
          </div>
          {given.length > 0 && (
            <button type="button" onClick={clear} className={filterLook(false)}>
              Clear all
            </button>
          )}
          <div className="ml-auto">
            <RecoverAll filter={pinRange(filter, Date.now(), timeZone)} label={words.action} />
          </div>
        </div>
      )}
      <ListView
        list={list}
        empty={
          given.length > 0 && groups.length > 0 ? (
            <NoMatches onClear={clear} />
          ) : (
            <EmptyState title={`Nothing is ${view}`}>{words.empty}</EmptyState>
          )
        }
      >
        <DeliveryTable list={list} jobHeading={words.job} />
      </ListView>
      {list.selectedKey && (
        <SidePanel
          title="Delivery"
          href={`/deliveries/${encodeURIComponent(list.selectedKey)}`}
          onStep={list.step}
          onClose={list.close}
        >
          <DeliveryView id={list.selectedKey} />
        </SidePanel>
      )}
    </>
  );
}
