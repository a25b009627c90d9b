import clsx from "clsx";
import { Ban, Check, CircleHelp, Clock, Copy, type LucideIcon, X } from "lucide-react";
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
        "inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded px-1.5 align-middle font-medium font-sans text-xs",
        TONES[tone],
        className,
      )}
    >
      {Icon && <Icon className="size-3" strokeWidth={2.5} />}
      {children}
    </span>
  );
}

const OUTCOME_LOOKS: Record<Outcome, BadgeProps> = {
  completed: { tone: "good", icon: Check },
  failed: { tone: "bad", icon: X },
  canceled: { tone: "neutral", icon: Ban },
  pending: { tone: "info", icon: Clock },
};

export function OutcomeBadge({ outcome }: { outcome: Outcome }) {
  return <Badge {...OUTCOME_LOOKS[outcome]}>{outcome}</Badge>;
}

const VERDICT_LOOKS: Record<Verdict, BadgeProps> = {
  accepted: { tone: "good", icon: Check },
  duplicate: { tone: "neutral", icon: Copy },
  unrecognized: { tone: "warn", icon: CircleHelp },
  rejected: { tone: "bad", icon: X },
};

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  return <Badge {...VERDICT_LOOKS[verdict]}>{verdict}</Badge>;
}
