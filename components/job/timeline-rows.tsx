"use client";

import clsx from "clsx";
import { ChevronRight, EllipsisVertical, type LucideIcon } from "lucide-react";
import { type ReactNode, Suspense } from "react";
import type { Tone } from "@/components/ui/badge";
import { useTimeZone } from "@/components/ui/preferences";
import { exactTime } from "@/components/ui/relative-time";
import { formatTime } from "@/components/ui/time-format";
import type { StepLook } from "./step-look";
import { formatGap, type Step } from "./steps";

const MARKERS: Record<Tone, string> = {
  neutral: "bg-surface text-muted",
  info: "bg-surface text-pending",
  good: "bg-surface text-completed",
  warn: "border-warn/30 bg-warn-soft text-warn",
  bad: "border-bad/30 bg-bad-soft text-bad",
};

const ROW =
  "-mx-2 flex w-[calc(100%+1rem)] items-start gap-3 rounded-md px-2 py-1.5 text-left leading-6 -outline-offset-2";

/** Each item draws the rail from its own marker down to the next one's. */
const ITEM =
  "relative before:absolute before:top-7.5 before:-bottom-1.5 before:left-3 before:z-1 before:w-px before:-translate-x-1/2 before:bg-line-strong last:before:hidden";

function Marker({ icon: Icon, tone = "neutral" }: { icon: LucideIcon; tone?: Tone }) {
  return (
    <span
      className={clsx(
        "relative z-1 grid size-6 shrink-0 place-items-center rounded-full border",
        MARKERS[tone],
      )}
    >
      <Icon className="size-3 stroke-[2.25]" />
    </span>
  );
}

interface StepRowProps {
  step: Step;
  look: StepLook;
  /** Its day is not that of the step above. */
  showsDate: boolean;
  onToggle: () => void;
  /** Given while it is open. */
  children?: ReactNode;
}

export function StepRow({ step: { at, gapMs }, look, showsDate, onToggle, children }: StepRowProps) {
  const { icon, tone, title, code, note, opens } = look;
  const timeZone = useTimeZone();
  const content = (
    <>
      <Marker icon={icon} tone={tone} />
      <span className="wrap-anywhere flex min-w-0 flex-1 flex-wrap items-baseline gap-x-2">
        <span className="font-medium">{title}</span>
        {code && <span className="font-mono text-muted text-xs">{code}</span>}
        {note && <span className="text-muted leading-5">{note}</span>}
      </span>
      <span className="flex shrink-0 @xl:flex-row flex-col @xl:items-baseline items-end gap-x-3 whitespace-nowrap tabular-nums">
        <time dateTime={at} title={exactTime(at, timeZone)}>
          {showsDate && <span className="@max-xl:block text-muted">{formatTime(at, "date", timeZone)} </span>}
          <span className="@max-xl:block text-right">{formatTime(at, "second", timeZone)}</span>
        </time>
        <span className="@xl:w-16 text-right text-muted text-xs">{gapMs ? formatGap(gapMs) : null}</span>
      </span>
      <ChevronRight
        className={clsx(
          "-ml-1.5 mt-1.25 size-3.5 text-muted",
          children && "rotate-90",
          !opens && "invisible",
        )}
      />
    </>
  );
  return (
    <li className={ITEM}>
      {opens ? (
        <button
          type="button"
          aria-expanded={Boolean(children)}
          onClick={onToggle}
          className={clsx(ROW, "hover:bg-subtle")}
        >
          {content}
        </button>
      ) : (
        <div className={ROW}>{content}</div>
      )}
      <Suspense>
        {children && <div className="flex flex-col gap-3 pt-1 pb-4 @xl:pl-9 pl-6">{children}</div>}
      </Suspense>
    </li>
  );
}

/** Stands for steps that are not shown. */
export function MoreRow({ onClick, children }: { onClick: () => void; children: ReactNode }) {
  return (
    <li className={ITEM}>
      <button
        type="button"
        onClick={onClick}
        className={clsx(ROW, "text-muted hover:bg-subtle hover:text-ink")}
      >
        <Marker icon={EllipsisVertical} />
        {children}
      </button>
    </li>
  );
}
