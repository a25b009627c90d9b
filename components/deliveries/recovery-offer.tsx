"use client";

import { BulkProgress } from "@/components/bulk/bulk-progress";
import { apiPath, useApi, useApiMutation } from "@/components/ui/api";
import type { BodyOf, QueryOf } from "@/components/ui/api-types";
import { Button } from "@/components/ui/button";
import { formatCount } from "@/components/ui/format";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import type { RecoveryCount } from "@/lib/deliveries/schemas";
import { sourcePath } from "@/lib/sources/paths";
import { MENDABLE_REASONS } from "./reason-text";

const RECOUNT_MS = 10_000;

export type RecoveryFilter = QueryOf<"/deliveries/recovery"> & BodyOf<"POST", "/deliveries/recovery">;

/** The count beforehand, and the way to start. A null filter counts nothing. */
export function useRecovery(filter: RecoveryFilter | null, onStarted?: () => void) {
  const start = useApiMutation("POST", "/deliveries/recovery", {
    onSuccess: onStarted,
  });
  // Someone else may mend the source or recover them. After a run of ours, its end brings a new count.
  const count = useApi(filter && apiPath("/deliveries/recovery", filter), {
    live: !start.data && RECOUNT_MS,
  });
  return { count, start };
}

/** The deliveries that a change to a source may have mended. A null source stands for unknown slugs. */
export function mendableAt(source: string | null, verdict: "rejected" | "unrecognized"): RecoveryFilter {
  const reason = verdict === "rejected" ? MENDABLE_REASONS : undefined;
  return source ? { source, verdict, reason } : { reason: "unknown_source" };
}

/** "37", or "at least 37 of 5,000" where only a sample was tried. */
export function recoverableText({ matching, checked, recoverable }: RecoveryCount): string {
  return checked < matching
    ? `at least ${formatCount(recoverable)} of ${formatCount(matching)}`
    : formatCount(recoverable);
}

const WORDS = {
  rejected: { one: "delivery now verifies", many: "deliveries now verify", action: "Recover" },
  unrecognized: { one: "delivery can now be read", many: "deliveries can now be read", action: "Read again" },
};

interface OfferProps {
  /** Null for deliveries to slugs that named no source. */
  source: string | null;
  verdict: keyof typeof WORDS;
  /** Stays hidden while fewer than this many can be recovered. */
  minimum?: number;
  namesSource?: boolean;
}

/** Appears once a change to a source has mended some of its deliveries. */
export function RecoveryOffer({ source, verdict, minimum = 1, namesSource }: OfferProps) {
  const filter = mendableAt(source, verdict);
  const { count, start } = useRecovery(filter);
  // A count from after the run's start would offer again what the run is working on.
  const run = useApi(start.data ? `/bulk/${start.data.id}` : null).data ?? start.data;
  const found = run?.state === "running" || (run && count.isFetching) ? undefined : count.data;
  const isSample = found !== undefined && found.checked < found.matching;
  const isOne = found?.recoverable === 1 && !isSample;
  const { one, many, action } = WORDS[verdict];

  return (
    <>
      {run && <BulkProgress id={run.id} />}
      {found && found.recoverable >= minimum && (
        <Notice
          tone="good"
          title={
            <span className="block first-letter:uppercase">
              {recoverableText(found)} {verdict} {isOne ? one : many}
            </span>
          }
          action={
            <Button
              variant="primary"
              needs="operate"
              busy={start.isPending}
              onClick={() => start.mutate(filter)}
            >
              {isOne ? action : `${action} all`}
            </Button>
          }
        >
          {namesSource && source && (
            <>
              Sent to <TextLink href={sourcePath(source)}>{source}</TextLink>.{" "}
            </>
          )}
          {isSample && `That is from a sample of ${formatCount(found.checked)}; all will be tried. `}
          Each new event will be stored and forwarded, and any duplicate skipped.
        </Notice>
      )}
      <ErrorNotice error={start.error} />
    </>
  );
}
