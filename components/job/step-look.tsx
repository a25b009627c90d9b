import {
  Ban,
  CircleHelp,
  Clock,
  Copy,
  Flag,
  HardDriveDownload,
  Hourglass,
  type LucideIcon,
  Play,
  Plus,
  RefreshCw,
  RotateCw,
  Send,
  Undo2,
  Webhook,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import { answerText } from "@/components/forwards/answer";
import { ForwardProgress } from "@/components/forwards/forward-progress";
import type { Tone } from "@/components/ui/badge";
import { formatCount, plural } from "@/components/ui/format";
import { formatBytes } from "@/lib/common/format-bytes";
import { REASON_TEXT } from "@/lib/common/reason-text";
import type { JobDetail } from "@/lib/jobs/schemas";
import type { Step } from "./steps";

export interface StepLook {
  icon: LucideIcon;
  tone?: Tone;
  title: string;
  /** An event's name. */
  code?: string | null;
  note?: ReactNode;
  opens?: boolean;
}

const joined = (...parts: unknown[]) => parts.filter(Boolean).join(" · ");

const VERDICTS = {
  accepted: { icon: Webhook, tone: "good", title: "Webhook accepted" },
  duplicate: { icon: Copy, title: "Duplicate webhook" },
  unrecognized: { icon: CircleHelp, tone: "warn", title: "Webhook not recognized" },
  rejected: { icon: X, tone: "bad", title: "Webhook rejected" },
} as const;

const REDELIVERIES: Record<string, { tone?: Tone; note?: string }> = {
  requested: { tone: "info", note: "waiting for the webhook" },
  arrived: { note: "the webhook arrived" },
  rejected: { tone: "warn", note: "the webhook came and was rejected" },
  nothing_came: { tone: "warn", note: "no webhook came" },
  failed: { tone: "warn" },
};

const ENDINGS = { completed: "Finished", failed: "Failed", canceled: "Canceled", pending: "Ended" };

const decisive = ({ conflicting }: JobDetail, decides?: boolean) =>
  conflicting && decides && "decides the job's outcome";

function deliveryLook({ delivery, event }: Extract<Step, { delivery: unknown }>, job: JobDetail): StepLook {
  const { id, verdict, firstVerdict, recoveredAt, reason, rawEvent } = delivery;
  return {
    ...VERDICTS[(recoveredAt && firstVerdict) || verdict],
    code: rawEvent,
    note: joined(
      reason && REASON_TEXT[reason],
      firstVerdict && "recovered later",
      job.redeliveries.some(({ deliveryId }) => deliveryId === id) && "redelivered",
      decisive(job, event?.decides && event.deliveryId === id),
    ),
    opens: true,
  };
}

function forwardLook(
  { forward, attempt, isLatest }: Extract<Step, { kind: "forward" }>,
  job: JobDetail,
): StepLook {
  const { destination, state, type } = forward;
  const base = { code: type === `job.${job.outcome}` && !job.conflicting ? null : type, opens: true };
  if (!attempt) {
    return state === "dead"
      ? {
          ...base,
          icon: X,
          tone: "bad",
          title: `Queued for ${destination.name}, but never sent`,
          note: "the destination kept failing",
        }
      : {
          ...base,
          icon: Clock,
          tone: "info",
          title: `Queued for ${destination.name}`,
          note: <ForwardProgress forward={forward} />,
        };
  }
  const count = attempt.number > 1 && `attempt ${formatCount(attempt.number)}`;
  if (!attempt.error) {
    const title = `${attempt.resend ? "Resent" : "Forwarded"} to ${destination.name}`;
    return { ...base, icon: Send, tone: "good", title, note: joined(answerText(attempt), count) };
  }
  const failure = {
    ...base,
    title: `${attempt.resend ? "Resend" : "Forward"} to ${destination.name} failed`,
  };
  if (isLatest && state === "retrying") {
    return {
      ...failure,
      icon: RotateCw,
      tone: "warn",
      note: (
        <>
          {count && `Attempt ${formatCount(attempt.number)} · `}
          <ForwardProgress forward={forward} />
        </>
      ),
    };
  }
  const isDead = isLatest && state === "dead";
  return {
    ...failure,
    icon: X,
    tone: isDead ? "bad" : "warn",
    note: joined(answerText(attempt), count, isDead && "no more retries"),
  };
}

function keptLook({ outputs }: JobDetail): StepLook {
  const kept = outputs.filter(({ file }) => file?.state === "kept");
  const bytes = kept.reduce((sum, output) => sum + (output.bytes ?? 0), 0);
  const title = kept.length > 1 ? `${plural(kept.length, "file")} kept` : "File kept";
  return { icon: HardDriveDownload, tone: "good", title, note: bytes > 0 && formatBytes(bytes) };
}

/** A step in words. `provider` is the provider's name. */
export function lookOf(step: Step, job: JobDetail, provider: string): StepLook {
  switch (step.kind) {
    case "submitted":
      return { icon: Plus, title: "Submitted", note: `to ${provider}` };
    case "expected":
      return { icon: Hourglass, title: "Expected", note: "Landfall began to wait for it" };
    case "started":
      return { icon: Play, title: "Started" };
    case "ended":
      return { icon: Flag, tone: job.outcome === "failed" ? "bad" : undefined, title: ENDINGS[job.outcome] };
    case "delivery":
      return deliveryLook(step, job);
    case "recovered":
      return {
        icon: Undo2,
        tone: "good",
        title: "Webhook recovered",
        code: step.delivery.rawEvent,
        note: `now ${step.delivery.verdict}`,
        opens: true,
      };
    case "polled": {
      const { rawEvent, decides, hasPollReply } = step.event;
      return {
        icon: RefreshCw,
        title: `Polled ${provider}`,
        code: rawEvent,
        note: decisive(job, decides),
        opens: hasPollReply,
      };
    }
    case "last_poll": {
      const { polls, lastStatus, lastError } = step.polling;
      const note = joined(
        lastError ?? (lastStatus && `its status was ${lastStatus}`),
        polls > 1 && `the last of ${plural(polls, "poll")}`,
      );
      return { icon: RefreshCw, tone: lastError ? "warn" : undefined, title: `Polled ${provider}`, note };
    }
    case "given_up":
      return { icon: Ban, tone: "bad", title: "Given up", note: "Landfall stopped waiting for it" };
    case "redelivery": {
      const { state, requestedBy, message } = step.redelivery;
      const { tone, note } = REDELIVERIES[state] ?? {};
      return {
        icon: RotateCw,
        tone,
        title: "Redelivery requested",
        note: joined(`by ${requestedBy}`, note ?? message),
      };
    }
    case "kept":
      return keptLook(job);
    case "forward":
      return forwardLook(step, job);
    case "earlier":
    case "later":
      return { icon: Clock, title: `Show ${step.kind} deliveries` };
  }
}
