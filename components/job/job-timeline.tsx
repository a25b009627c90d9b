"use client";

import { lazy, startTransition, useState } from "react";
import { apiPath, useApi } from "@/components/ui/api";
import { Choice, Choices } from "@/components/ui/choices";
import { formatCount } from "@/components/ui/format";
import { Hint } from "@/components/ui/hint";
import { ErrorNotice } from "@/components/ui/notice";
import { useFormatTime } from "@/components/ui/relative-time";
import { TextLink } from "@/components/ui/text-link";
import { jobPath } from "@/lib/jobs/paths";
import type { JobDetail } from "@/lib/jobs/schemas";
import { foldSteps, type Row } from "./fold-steps";
import { lookOf } from "./step-look";
import { hasTime, inProviderOrder, type Step, stepsOf } from "./steps";
import { MoreRow, StepRow } from "./timeline-rows";

/** A step opens in a transition, which waits for this code. A fallback would stay up for 300 ms. */
const StepDetails = lazy(async () => ({ default: (await import("./step-details")).StepDetails }));

const UNFOLDED_AT_ONCE = 50;

function foldText(steps: Step[]): string {
  const allAre = (verdict: string) =>
    steps.every((step) => step.kind === "delivery" && step.delivery.verdict === verdict);
  const name = allAre("duplicate")
    ? "duplicates"
    : allAre("rejected")
      ? "rejections"
      : steps.every(({ kind }) => kind === "polled")
        ? "polls"
        : "steps";
  return `${formatCount(steps.length)} more ${name}`;
}

function NotForwarded({ job: { outcome, test, watch } }: { job: JobDetail }) {
  if (test) return "A test job is not forwarded, unless you resend it to a destination.";
  if (outcome === "pending")
    return `${watch === "given_up" ? "If" : "When"} it finishes, it is forwarded to each destination whose filters match it.`;
  return (
    <>
      Not forwarded: none of your <TextLink href="/destinations">destinations</TextLink> matched this job when
      it finished.
    </>
  );
}

/** One page of deliveries at a time, among all the other steps. */
function useSteps(job: JobDetail) {
  const [cursors, setCursors] = useState<string[]>([]);
  const deliveryCursor = cursors.at(-1);
  const page = useApi(deliveryCursor ? apiPath(jobPath(job.source, job.jobId), { deliveryCursor }) : null, {
    keepPrevious: true,
  });
  const earlier = deliveryCursor ? page.data : undefined;
  const { deliveries, nextDeliveryCursor } = earlier ?? job;
  return {
    steps: stepsOf({ ...job, deliveries, nextDeliveryCursor }, { hasLater: earlier !== undefined }),
    error: page.error,
    turn({ kind }: Step) {
      if (kind === "later") setCursors(cursors.slice(0, -1));
      else if (nextDeliveryCursor && !cursors.includes(nextDeliveryCursor))
        setCursors([...cursors, nextDeliveryCursor]);
    },
  };
}

export function JobTimeline({ job, provider }: { job: JobDetail; provider: string }) {
  const { steps, error, turn } = useSteps(job);
  const [open, setOpen] = useState<string[]>([]);
  const [unfolded, setUnfolded] = useState<string[]>([]);
  const [prefersStated, setPrefersStated] = useState(false);
  const format = useFormatTime();

  const stated = inProviderOrder(steps);
  const rows = foldSteps((prefersStated && stated) || steps, new Set([...open, ...unfolded]));
  const timed = rows.filter((row): row is Step => !Array.isArray(row) && hasTime(row));
  const days = timed.map(({ at }) => format(at, "date"));
  const dated = new Set(timed.filter((_, index) => days[index] !== days[index - 1]));

  function draw(row: Row) {
    if (Array.isArray(row)) {
      const keys = row.slice(0, UNFOLDED_AT_ONCE).map(({ key }) => key);
      return (
        <MoreRow key={`fold ${keys[0]}`} onClick={() => setUnfolded([...unfolded, ...keys])}>
          {foldText(row)}
        </MoreRow>
      );
    }
    const look = lookOf(row, job, provider);
    if (!hasTime(row)) {
      return (
        <MoreRow key={row.key} onClick={() => turn(row)}>
          {look.title}
        </MoreRow>
      );
    }
    const isOpen = open.includes(row.key);
    const toggle = () =>
      startTransition(() =>
        setOpen((keys) => (isOpen ? keys.filter((key) => key !== row.key) : [...keys, row.key])),
      );
    return (
      <StepRow key={row.key} step={row} look={look} showsDate={dated.has(row)} onToggle={toggle}>
        {isOpen && look.opens && <StepDetails job={job} step={row} />}
      </StepRow>
    );
  }

  return (
    <section className="flex min-w-0 flex-col gap-1.5">
      <div className="flex flex-wrap items-center gap-y-2">
        <h2 className="font-semibold tracking-tight">Timeline</h2>
        <Hint about="the times">
          The provider reports when the job was submitted, started and ended. The other times are Landfall's.
          Beside each time is the gap since the step above, unless the two clocks disagree.
        </Hint>
        {stated && (
          <div className="ml-auto">
            <Choices label="Order">
              <Choice isChosen={!prefersStated} onClick={() => setPrefersStated(false)}>
                As they arrived
              </Choice>
              <Choice isChosen={prefersStated} onClick={() => setPrefersStated(true)}>
                By provider's time
              </Choice>
            </Choices>
          </div>
        )}
      </div>
      <ol aria-label="Timeline" className="isolate text-dense">
        {rows.map(draw)}
      </ol>
      <ErrorNotice error={error} />
      {job.forwards.length === 0 && (
        <p className="text-dense text-muted">
          <NotForwarded job={job} />
        </p>
      )}
    </section>
  );
}
