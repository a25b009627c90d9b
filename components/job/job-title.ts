import { plural } from "@/components/ui/format";
import type { Job } from "@/lib/jobs/schemas";

/** Metadata keys that say whose a job is, the most telling first. */
const OWNERS = [
  "customer",
  "client",
  "tenant",
  "account",
  "organization",
  "organisation",
  "org",
  "workspace",
  "team",
  "user",
];
const ENDINGS = ["name", "", "slug", "email", "id"];
const LONGEST_NAME = 60;

/** The providers' kinds of job that mean something to a reader. */
const KINDS = new Map([
  ["video", "video"],
  ["batch", "batch"],
  ["response", "response"],
  ["run", "run"],
  ["training", "training"],
  ["fine_tuning.job", "fine-tuning job"],
  ["eval.run", "eval run"],
]);

function shortened(name: string): string {
  const letters = [...name];
  return letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME - 1).join("")}…` : name;
}

function ownerOf(metadata: Job["metadata"]): string | null {
  const values = new Map(
    Object.entries(metadata ?? {})
      .filter(([, value]) => typeof value === "string" || typeof value === "number")
      .map(([key, value]) => [key.toLowerCase().replace(/[\s._-]/g, ""), String(value).trim()]),
  );
  for (const owner of OWNERS) {
    const name = ENDINGS.map((ending) => values.get(owner + ending)).find(Boolean);
    if (name) return /^\d+$/.test(name) ? `${owner} ${name}` : name;
  }
  return null;
}

function whatWasMade(outputs: Job["outputs"]): string | null {
  const kinds = outputs.filter(({ role }) => role === "main").map(({ kind }) => kind);
  const [kind] = kinds;
  if (!kind) return null;
  if (kinds.length === 1) return kind;
  if (kinds.some((other) => other !== kind)) return plural(kinds.length, "file");
  return plural(kinds.length, kind === "audio" ? "audio clip" : kind);
}

function subjectOf(job: Job): string {
  const kind = KINDS.get(job.kind ?? "");
  const noun = kind ?? "job";
  // What an undelivered forward needs outlasts an erasure, and the page still shows it.
  if (job.erasedAt) return `${job.outputs.length > 0 || job.prompt ? "partly " : ""}erased ${noun}`;
  if (job.outcome === "completed") {
    const made = whatWasMade(job.outputs);
    // A batch's files say less than "batch" does.
    return (made?.includes("file") ? (kind ?? made) : made) ?? `completed ${noun}`;
  }
  if (job.outcome !== "pending") return `${job.outcome} ${noun}`;
  if (job.watch) return `${job.watch === "overdue" ? "overdue" : "unfinished"} ${noun}`;
  return `${job.rawEvent ? "pending" : "expected"} ${noun}`;
}

/** What was made and for whom: "Video for acme", "Failed job for user 42", "4 images from flux". */
export function titleOfJob(job: Job): string {
  const subject = subjectOf(job);
  const owner = ownerOf(job.metadata);
  const rest = owner ? ` for ${shortened(owner)}` : ` from ${shortened(job.model ?? job.source)}`;
  return subject.charAt(0).toUpperCase() + subject.slice(1) + rest;
}
