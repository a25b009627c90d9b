import { Badge, type Tone } from "@/components/ui/badge";
import type { Job } from "@/lib/jobs/schemas";

interface Mark {
  label: string;
  tone: Tone;
  meaning: string;
  applies: (job: Job) => boolean;
}

const MARKS: Mark[] = [
  {
    label: "file lost",
    tone: "bad",
    meaning: "Landfall has no copy of one of its outputs, and could not get one.",
    applies: (job) => job.outputs.some(({ file }) => file?.state === "failed"),
  },
  {
    label: "degraded",
    tone: "warn",
    meaning: "It completed, but the provider says that some or all of the result is missing.",
    applies: (job) => job.degraded,
  },
  {
    label: "overflow",
    tone: "warn",
    meaning: "The result was too large for the webhook, and has to be fetched with the source's API key.",
    applies: (job) => job.overflow,
  },
  {
    label: "conflicting",
    tone: "bad",
    meaning: "The provider has reported different outcomes for this job.",
    applies: (job) => job.conflicting,
  },
  {
    label: "overdue",
    tone: "warn",
    meaning: "No outcome came within the time set on its source.",
    applies: (job) => job.watch === "overdue",
  },
  {
    label: "given up",
    tone: "bad",
    meaning: "No outcome came, and Landfall has stopped polling for one.",
    applies: (job) => job.watch === "given_up",
  },
  {
    label: "polled",
    tone: "neutral",
    meaning: "The outcome was read from the provider's API, not from a webhook.",
    applies: (job) => job.via === "poll",
  },
  {
    label: "test",
    tone: "info",
    meaning: "A test event. It stays out of the statistics.",
    applies: (job) => job.test,
  },
];

const URGENCY: Tone[] = ["bad", "warn", "info", "neutral"];

export const marksOf = (job: Job) => MARKS.filter((mark) => mark.applies(job));

/** In a row there is room for the worst one, and a count of the others. */
export function JobMarks({ job }: { job: Job }) {
  const marks = marksOf(job);
  const [worst] = marks.toSorted((one, other) => URGENCY.indexOf(one.tone) - URGENCY.indexOf(other.tone));
  if (!worst) return null;
  return (
    <Badge tone={worst.tone} title={marks.map(({ label, meaning }) => `${label}: ${meaning}`).join("\n")}>
      {worst.label}
      {marks.length > 1 && ` +${marks.length - 1}`}
    </Badge>
  );
}
