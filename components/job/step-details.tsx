"use client";

import { DeliveryContent } from "@/components/deliveries/delivery-content";
import { DeliveryView } from "@/components/deliveries/delivery-view";
import { ForwardDetails, useResend } from "@/components/forwards/forward-row";
import { ResendButton } from "@/components/forwards/resend-button";
import { useApi } from "@/components/ui/api";
import { Section } from "@/components/ui/layout";
import { ErrorNotice } from "@/components/ui/notice";
import { useFormatTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { TextLink } from "@/components/ui/text-link";
import type { JobDetail } from "@/lib/jobs/schemas";
import { BodyDifference } from "./body-difference";
import { PollReply } from "./poll-reply";
import type { Delivery, JobEvent, JobForward, Step } from "./steps";

/** With nothing to explain or mend, the request itself is all that the timeline does not already say. */
function PlainDelivery({ id }: { id: string }) {
  const query = useApi(`/deliveries/${id}`);
  if (query.error?.status === 404) return <p className="text-muted">This delivery is no longer kept.</p>;
  return (
    <>
      <Loaded query={query}>{(delivery) => <DeliveryContent delivery={delivery} />}</Loaded>
      <TextLink href={`/deliveries/${id}`} className="self-start">
        Open this delivery
      </TextLink>
    </>
  );
}

function DeliveryDetails({ job, delivery, event }: { job: JobDetail; delivery: Delivery; event?: JobEvent }) {
  const { id, verdict, reason, firstVerdict, occurredAt } = delivery;
  const format = useFormatTime();
  return (
    <>
      {occurredAt && (
        <p className="text-muted">
          The provider's time for this event is{" "}
          <time dateTime={occurredAt}>{format(occurredAt, "dateSecond")}</time>.
        </p>
      )}
      {verdict === "duplicate" && event?.deliveryId && (
        <BodyDifference firstId={event.deliveryId} repeatId={id} />
      )}
      {reason || firstVerdict ? <DeliveryView id={id} /> : <PlainDelivery id={id} />}
      {event?.hasPollReply && event.deliveryId === id && (
        <Section title="Also read from the provider's API">
          <PollReply job={job} dedupeKey={event.dedupeKey} />
        </Section>
      )}
    </>
  );
}

function ForwardStep({ forward }: { forward: JobForward }) {
  const { destination, erased } = forward;
  const resend = useResend(forward);
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <TextLink href={`/destinations/${destination.id}`} className="wrap-anywhere">
          {destination.name}
        </TextLink>
        <ResendButton size="sm" erased={erased} busy={resend.isPending} onResend={() => resend.mutate()}>
          Resend
        </ResendButton>
      </div>
      <ErrorNotice error={resend.error} />
      <ForwardDetails forward={forward} />
    </div>
  );
}

/** What an open step shows. */
export function StepDetails({ job, step }: { job: JobDetail; step: Step }) {
  if (step.kind === "forward") return <ForwardStep forward={step.forward} />;
  if (step.kind === "polled") return <PollReply job={job} dedupeKey={step.event.dedupeKey} />;
  return "delivery" in step && <DeliveryDetails job={job} delivery={step.delivery} event={step.event} />;
}
