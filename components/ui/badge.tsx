import clsx from "clsx";
import { Ban, CircleCheck, CircleDashed, CircleHelp, CircleX, Copy, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import type { Outcome, Verdict } from "@/lib/common/words";

export const TONES = {
  neutral: "bg-subtle text-muted",
  info: "bg-accent-soft text-accent",
  good: "bg-good-soft text-good",
  warn: "bg-warn-soft text-warn",
  bad: "bg-bad-soft text-bad",
};
export type Tone = keyof typeof TONES;

interface BadgeProps extends ComponentProps<"span"> {
  tone?: Tone;
  icon?: LucideIcon;
}

export function Badge({ tone = "neutral", icon: Icon, className, children, ...props }: BadgeProps) {
  return (
    <span
      {...props}
      className={clsx(
        "inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded-full px-2 align-middle font-medium font-sans text-xs",
        TONES[tone],
        className,
      )}
    >
      {Icon && <Icon className="-ml-0.5 size-3 stroke-[2.25]" />}
      {children}
    </span>
  );
}

const STATUS_COLOURS: Record<Tone, string> = {
  neutral: "text-muted",
  info: "[&>svg]:text-pending",
  good: "[&>svg]:text-completed",
  warn: "text-warn",
  bad: "text-bad",
};

/** A state as an icon and a word. Only trouble is coloured, so that it stands out in a column of them. */
export function Status({ tone = "neutral", icon: Icon, className, children, ...props }: BadgeProps) {
  return (
    <span
      {...props}
      className={clsx(
        "inline-flex shrink-0 items-center gap-1.5 whitespace-nowrap align-middle font-medium font-sans text-dense",
        STATUS_COLOURS[tone],
        className,
      )}
    >
      {Icon && <Icon className="size-3.5 stroke-[2.25]" />}
      {children}
    </span>
  );
}

const OUTCOME_LOOKS: Record<Outcome, BadgeProps> = {
  completed: { tone: "good", icon: CircleCheck },
  failed: { tone: "bad", icon: CircleX },
  canceled: { tone: "neutral", icon: Ban },
  pending: { tone: "info", icon: CircleDashed },
};

export function OutcomeBadge({ outcome }: { outcome: Outcome }) {
  return <Status {...OUTCOME_LOOKS[outcome]}>{outcome}</Status>;
}

const VERDICT_LOOKS: Record<Verdict, BadgeProps> = {
  accepted: { tone: "good", icon: CircleCheck },
  duplicate: { tone: "neutral", icon: Copy },
  unrecognized: { tone: "warn", icon: CircleHelp },
  rejected: { tone: "bad", icon: CircleX },
};

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  return <Status {...VERDICT_LOOKS[verdict]}>{verdict}</Status>;
}
