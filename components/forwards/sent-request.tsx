"use client";

import { HeaderList } from "@/components/deliveries/header-list";
import { apiPath, useApi } from "@/components/ui/api";
import { CopyButton } from "@/components/ui/copy";
import { plural } from "@/components/ui/format";
import { JsonView } from "@/components/ui/json-view";
import { Notice } from "@/components/ui/notice";
import { useClock } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import type { SentRequest } from "@/lib/forwarding/schemas";
import { MASK } from "@/lib/forwarding/words";
import { sentAsCurl } from "./commands";

export type ForwardPath = `/destinations/${number}/forwards/${string}`;

/** What the Standard Webhooks libraries allow. */
const SIGNATURE_LIFE_MS = 5 * 60_000;

const WHY_UNAVAILABLE: Record<NonNullable<SentRequest["unavailable"]>, string> = {
  not_attempted: "No attempt has been made yet.",
  not_recorded: "An earlier version of Landfall made this attempt, and did not record what it sent.",
  not_sent: "Nothing was sent in this attempt.",
  pruned: "The body was deleted, since it was older than “Days to keep bodies” allows.",
  erased: "The body is not kept, since the job was erased.",
};

function CopyAsCurl({ signedAt, ...sent }: Parameters<typeof sentAsCurl>[0] & { signedAt: string }) {
  const isTooOld = useClock((now) => now - Date.parse(signedAt) > SIGNATURE_LIFE_MS);
  const hasHiddenParts = sent.url.includes(MASK) || Object.values(sent.headers).includes(MASK);
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
      <CopyButton text={() => sentAsCurl(sent)}>Copy as curl</CopyButton>
      <p className="min-w-0 flex-1 basis-56 text-muted text-xs">
        {isTooOld
          ? "Its signature is over five minutes old, so a verifier will refuse it. Use Resend or the replay command to get a new one."
          : "It posts to the URL above. Its signature is valid for five minutes after this attempt."}
        {hasHiddenParts && ` Values shown as ${MASK} are left out.`}
      </p>
    </div>
  );
}

function Request({ sent }: { sent: SentRequest }) {
  const { url, headers, signedAt, body, unavailable, jobChanged, endedLinks } = sent;
  return (
    <>
      {url && headers && (
        <div className="rounded-md border bg-subtle">
          <p className="wrap-anywhere border-b px-3 py-2 font-mono text-xs/5">POST {url}</p>
          <HeaderList headers={headers} />
        </div>
      )}
      {unavailable && <p className="text-muted">{WHY_UNAVAILABLE[unavailable]}</p>}
      {(jobChanged || endedLinks > 0) && (
        <Notice tone={endedLinks > 0 ? "warn" : "info"}>
          The job has changed since this was sent.
          {endedLinks > 0 &&
            ` This body has ${plural(endedLinks, "file link")} that Landfall no longer serves.`}
        </Notice>
      )}
      {body && <JsonView text={body} />}
      {url && headers && body && signedAt && <CopyAsCurl {...{ url, headers, body, signedAt }} />}
    </>
  );
}

/** It is not read again by a timer, since a body can take megabytes. */
export function SentRequestView({ forwardPath, attempt }: { forwardPath: ForwardPath; attempt: number }) {
  const query = useApi(apiPath(`${forwardPath}/request`, { attempt }));
  return (
    <div className="mt-2 flex flex-col gap-2">
      <Loaded query={query}>{(sent) => <Request sent={sent} />}</Loaded>
    </div>
  );
}
