import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import { TextLink } from "@/components/ui/text-link";
import type { Redelivery } from "@/lib/redelivery/schemas";

const LOOKS = {
  requested: { tone: "info", label: "Requested" },
  arrived: { tone: "good", label: "Arrived" },
  polled: { tone: "good", label: "Polled" },
  rejected: { tone: "bad", label: "Arrived, but rejected" },
  nothing_came: { tone: "warn", label: "Nothing came" },
  failed: { tone: "bad", label: "Not redelivered" },
} as const;

const ARRIVALS = {
  accepted: "It was accepted as a new event.",
  duplicate: "Landfall already had this event, so nothing changed.",
  unrecognized: "Its signature is valid, but Landfall found no job event in it.",
  rejected: "Fix the cause first, or the next one will be rejected too.",
};

function explain({ state, verdict, message, notFound }: Redelivery, provider: string): string | null {
  if (verdict) return ARRIVALS[verdict];
  if (notFound)
    return `Check the id, and that the API key belongs to the account that made the job. ${message ?? ""}`;
  if (state === "requested") return `Waiting for ${provider} to send the webhook.`;
  if (state !== "nothing_came") return message;
  return `No webhook has arrived since the request. ${provider} may be sending it to another URL, or may be unable to reach Landfall.`;
}

interface NoticeProps {
  redelivery: Redelivery;
  provider: string;
  action?: ReactNode;
}

export function RedeliveryNotice({ redelivery, provider, action }: NoticeProps) {
  const { state, deliveryId, arrivedAt, requestedAt } = redelivery;
  const title = (
    <>
      {redelivery.notFound ? `${provider} did not find this job` : LOOKS[state].label}{" "}
      <span className="font-normal text-xs">
        <RelativeTime time={arrivedAt ?? requestedAt} />
      </span>
    </>
  );
  return (
    <Notice tone={LOOKS[state].tone} title={title} action={action}>
      {explain(redelivery, provider)}{" "}
      {deliveryId && (
        <TextLink className="whitespace-nowrap" href={`/deliveries/${deliveryId}`}>
          {state === "rejected" ? "See why" : "See the delivery"}
        </TextLink>
      )}
    </Notice>
  );
}
