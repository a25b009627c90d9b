import { isInteger, parse } from "lossless-json";
import { z } from "zod";
import { OUTCOMES } from "@/lib/common/words";
import { fieldsOf, isObject } from "../shared/fields";
import { optionalText } from "../shared/settings";
import type { EventMeaning, ProviderSettings } from "../types";

const MAX_MAPPED_NAMES = 200;

/** Where each field is looked for, in order, until the user names it. */
export const DEFAULT_PATHS = {
  jobIdField: ["data.job_id", "data.jobId", "data.id", "job_id", "jobId"],
  eventField: ["type", "event", "status"],
  timeField: ["timestamp", "created_at"],
  modelField: ["data.model", "model"],
  outputsField: ["data.outputs", "data.output", "data.url", "outputs", "output"],
  errorField: ["data.error", "error"],
  costField: ["data.cost_usd", "data.costUsd", "cost_usd", "costUsd"],
  promptField: ["data.prompt", "data.input.prompt", "prompt", "input.prompt"],
  // A `created_at` outside `data` is the event's own time.
  submittedField: ["data.submitted_at", "data.created_at", "submitted_at"],
  startedField: ["data.started_at", "started_at"],
  endedField: ["data.completed_at", "data.finished_at", "completed_at", "finished_at"],
  computeField: ["data.compute_seconds", "compute_seconds"],
};

export type FieldSetting = keyof typeof DEFAULT_PATHS;

/** What the last word of an event's name means, until the user maps names. */
export const DEFAULT_ENDINGS = new Map<string, EventMeaning>([
  ["completed", "completed"],
  ["succeeded", "completed"],
  ["failed", "failed"],
  ["canceled", "canceled"],
  ["cancelled", "canceled"],
  ["expired", "expired"],
  ["queued", "pending"],
  ["started", "pending"],
  ["processing", "pending"],
]);

const path = optionalText(
  z
    .string()
    .max(200)
    .regex(
      /^[^.[\]$\p{Cc}\p{Cs}]+(\.[^.[\]\p{Cc}\p{Cs}]+)*$/u,
      "Write a field as names joined by dots, such as data.id or items.0.id.",
    ),
);

const eventName = z
  .string()
  .trim()
  .regex(/^[^\p{Cc}\p{Cs}]{1,200}$/u, "An event name is 1 to 200 characters on one line.");

const outcome = z
  .string()
  .transform((word) => word.trim().toLowerCase().replace("cancelled", "canceled"))
  .pipe(z.enum([...OUTCOMES, "expired"]));

/** Names are trimmed, after which the last of two would silently replace the first. */
function refuseRepeatedNames(outcomes: Record<string, unknown>, context: z.RefinementCtx): void {
  const seen = new Set<string>();
  for (const name of Object.keys(outcomes).map((key) => key.trim())) {
    if (seen.has(name)) context.addIssue(`The event name ${JSON.stringify(name)} is mapped twice.`);
    seen.add(name);
  }
}

export const settingsSchema = z.strictObject({
  ...Object.fromEntries(Object.keys(DEFAULT_PATHS).map((name) => [name, path])),
  outcomes: z
    .record(z.string(), z.unknown())
    .superRefine(refuseRepeatedNames)
    .pipe(z.record(eventName, outcome))
    .refine(
      (names) => Object.keys(names).length <= MAX_MAPPED_NAMES,
      `Map at most ${MAX_MAPPED_NAMES} event names.`,
    )
    .optional(),
});

function valueAt(json: unknown, dottedPath: string): unknown {
  let value = json;
  for (const name of dottedPath.split(".")) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, name)) return undefined;
    value = (value as Record<string, unknown>)[name];
  }
  return value;
}

export function pathsOf(settings: ProviderSettings, field: FieldSetting): string[] {
  const named = settings[field];
  if (typeof named === "string") return [named];
  // Taken for the submission too, the event's time would make every job last no time at all.
  return field === "submittedField"
    ? DEFAULT_PATHS[field].filter((each) => each !== settings.timeField)
    : DEFAULT_PATHS[field];
}

export function mappedField(json: unknown, settings: ProviderSettings, field: FieldSetting): unknown {
  for (const candidate of pathsOf(settings, field)) {
    const value = valueAt(json, candidate);
    if (value !== undefined && value !== null) return value;
  }
  return undefined;
}

function statedJobId(json: unknown, settings: ProviderSettings): unknown {
  const body = fieldsOf(json);
  // Beside a `data` object, `id` is the event's and not the job's.
  const bareId = settings.jobIdField || isObject(body.data) ? undefined : body.id;
  return mappedField(json, settings, "jobIdField") ?? bareId;
}

/** A whole number becomes its digits. Any other number is left to be refused as an id. */
export function mappedJobId(json: unknown, text: string, settings: ProviderSettings): unknown {
  const id = statedJobId(json, settings);
  if (Number.isSafeInteger(id)) return String(id);
  if (!Number.isInteger(id)) return id;
  // It has been rounded, and could be another job's by now.
  try {
    return statedJobId(
      parse(text, null, (digits) => (isInteger(digits) ? digits : Number(digits))),
      settings,
    );
  } catch {
    // This parser refuses repeated keys and very deep nesting.
    return id;
  }
}

/** Once the user maps any name, only mapped names count. */
export function mappedMeaning(stated: unknown, settings: ProviderSettings): EventMeaning | undefined {
  if (typeof stated !== "string") return undefined;
  const name = stated.trim();
  const outcomes = fieldsOf(settings.outcomes);
  if (Object.hasOwn(outcomes, name)) return outcomes[name] as EventMeaning;
  if (Object.keys(outcomes).length > 0) return undefined;
  return DEFAULT_ENDINGS.get(name.slice(name.lastIndexOf(".") + 1).toLowerCase());
}
