"use client";

import { useState } from "react";
import { Redeliver } from "@/components/redelivery/from-provider";
import { useApi } from "@/components/ui/api";
import { Badge, VerdictBadge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { CopyText } from "@/components/ui/copy";
import { Fact, Facts, PageHeader, Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { TextLink } from "@/components/ui/text-link";
import { REASON_TEXT } from "@/lib/common/reason-text";
import type { DeliveryDetail } from "@/lib/deliveries/schemas";
import { jobPath } from "@/lib/jobs/paths";
import { sourcePath } from "@/lib/sources/paths";
import { DeliveryContent } from "./delivery-content";
import { DiagnosisCard, UnrecognizedCard } from "./diagnosis-card";
import { RecoveryOffer } from "./recovery-offer";

/** Only an accepted or duplicate delivery vouches for its job. */
function jobHref({ source, jobId, reason }: DeliveryDetail): string | null {
  return source && jobId && !reason ? jobPath(source, jobId) : null;
}

function Recovered({ delivery, at }: { delivery: DeliveryDetail; at: string }) {
  const href = jobHref(delivery);
  return (
    <Notice
      tone="good"
      title={
        <>
          Recovered <RelativeTime time={at} />
        </>
      }
      action={href && <ButtonLink href={href}>Open the job</ButtonLink>}
    >
      It was first {delivery.firstVerdict}. {delivery.firstReason && `${REASON_TEXT[delivery.firstReason]}.`}
      {delivery.verdict === "duplicate" && " Its event had already arrived."}
    </Notice>
  );
}

function Summary({ delivery }: { delivery: DeliveryDetail }) {
  const { source, sentTo, jobId, rawEvent } = delivery;
  const href = jobHref(delivery);
  return (
    <Facts>
      {source && (
        <Fact name="Source">
          <TextLink href={sourcePath(source)}>{source}</TextLink>
        </Fact>
      )}
      {sentTo !== null && (
        <Fact name="Sent to">
          <code className="font-mono text-[0.9em]">/api/webhooks/{sentTo}</code>
        </Fact>
      )}
      {jobId && (
        <Fact name={delivery.verdict === "rejected" ? "Claimed job" : "Job"}>
          {href ? (
            <TextLink href={href} className="font-mono text-[0.9em]">
              {jobId}
            </TextLink>
          ) : (
            <CopyText text={jobId} wrap />
          )}
        </Fact>
      )}
      {rawEvent && (
        <Fact name="Raw event">
          <code className="font-mono text-[0.9em]">{rawEvent}</code>
        </Fact>
      )}
      <Fact name="Delivery">
        <CopyText text={delivery.id} wrap />
      </Fact>
    </Facts>
  );
}

function listOf({ verdict, source }: DeliveryDetail) {
  if (verdict === "unrecognized") return { label: "Unrecognized", href: "/rejected?view=unrecognized" };
  return source && verdict !== "rejected"
    ? { label: source, href: sourcePath(source, "health") }
    : { label: "Rejected", href: "/rejected" };
}

interface DeliveryProps {
  delivery: DeliveryDetail;
  asPage: boolean;
}

function Heading({ delivery, asPage }: DeliveryProps) {
  const { verdict, reason, test, receivedAt, source } = delivery;
  const title = reason ? REASON_TEXT[reason] : `Delivery to ${source}`;
  const description = (
    <div className="mt-1 flex flex-wrap items-center gap-x-3 text-dense text-muted">
      <span className="flex text-ink">
        <VerdictBadge verdict={verdict} />
      </span>
      {test && <Badge tone="info">test</Badge>}
      <RelativeTime time={receivedAt} />
      {reason && <code className="font-mono text-xs">{reason}</code>}
    </div>
  );
  if (asPage) return <PageHeader back={listOf(delivery)} title={title} description={description} />;
  return (
    <div>
      <h2 className="wrap-anywhere font-semibold text-lg tracking-tight">{title}</h2>
      {description}
    </div>
  );
}

function Delivery({ delivery, asPage }: DeliveryProps) {
  const { source, jobId, verdict, diagnosis, recoveredAt } = delivery;
  const isMended = diagnosis?.code === "now_valid";
  // The offer for the others outlasts this delivery's own recovery, and stands even if this one is forged.
  const [wasRejected] = useState(verdict === "rejected");
  // Another account's job is not one that this source's key could ask for.
  const canAskAgain = verdict === "rejected" && !isMended && diagnosis?.code !== "wrong_account";

  return (
    <div className="flex min-w-0 flex-col gap-5">
      <Heading delivery={delivery} asPage={asPage} />
      {recoveredAt && <Recovered delivery={delivery} at={recoveredAt} />}
      {diagnosis && <DiagnosisCard delivery={delivery} diagnosis={diagnosis} />}
      {verdict === "unrecognized" && delivery.storedSize !== null && <UnrecognizedCard delivery={delivery} />}
      {wasRejected && <RecoveryOffer source={source} verdict="rejected" minimum={isMended ? 2 : 1} />}
      <Summary delivery={delivery} />
      {canAskAgain && source && jobId && (
        <Section
          title="If it cannot be recovered"
          description="Fix the cause first, or the next webhook will be rejected too."
        >
          <Redeliver key={`${source}/${jobId}`} source={source} jobId={jobId} />
        </Section>
      )}
      <DeliveryContent delivery={delivery} />
    </div>
  );
}

/** One delivery: its verdict, what to do about it, and the request as it arrived. */
export function DeliveryView({ id, asPage = false }: { id: string; asPage?: boolean }) {
  const query = useApi(`/deliveries/${encodeURIComponent(id)}`, { live: 5_000 });
  return (
    <Loaded query={query}>
      {(delivery) => <Delivery key={delivery.id} delivery={delivery} asPage={asPage} />}
    </Loaded>
  );
}
