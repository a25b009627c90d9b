import type { FilterName } from "@/lib/jobs/fields";
import { NO_ERROR_TEXT } from "./error-text";

interface Context {
  values: Record<FilterName, string[]> & { range: string | null };
  /** The value's position among those of its name. */
  place: number;
  timeText: (time: string) => string;
}

/** A chip's words for one value, or null for no chip. */
type Label = (value: string, context: Context) => string | null;

/** For a filter that has a control of its own in the bar. */
const IN_THE_BAR: Label = () => null;

/** The spellings of false that the API takes. */
const NO = /^\s*(false|0|no|off|n|disabled)\s*$/i;

const flag = (yes: string, no: string) => (value: string) => (NO.test(value) ? no : yes);

/** The page keeps these filters in its URL, and shows their chips in this order. */
export const FILTER_LABELS = {
  q: IN_THE_BAR,
  source: IN_THE_BAR,
  outcome: IN_THE_BAR,
  rawEvent: IN_THE_BAR,
  model: IN_THE_BAR,
  jobId: (jobId) => `Job id: ${jobId}`,
  from: (time, { values, timeText }) => (values.range ? null : `From ${timeText(time)}`),
  to: (time, { timeText }) => `Before ${timeText(time)}`,
  endedFrom: (time, { timeText }) => `Ended since ${timeText(time)}`,
  error: (error) => `Error: ${error}`,
  errorCategory: (category) => `Error category: ${category.replaceAll("_", " ")}`,
  watch: (watch) => (watch.toLowerCase() === "given_up" ? "Given up" : "Overdue"),
  files: (state) =>
    state.trim().toLowerCase() === "lost" ? "Has a lost file" : "Has a file waiting to be copied",
  forwarding: (state) => (state === "none" ? "Not forwarded" : `Forward ${state}`),
  minAttempts: (attempts) => `${attempts} or more forward attempts`,
  metadataKey: (key, { values, place }) => `${key} = ${values.metadataValue[place] ?? ""}`,
  metadataValue: () => null,
  withoutMetadata: (key) => `No ${key}`,
  degraded: flag("Degraded", "Not degraded"),
  hasDuplicates: flag("Has duplicates", "No duplicates"),
  hasRetries: flag("Has retries", "No retries"),
  conflicting: flag("Conflicting", "Not conflicting"),
  overflow: flag("Overflowed", "Not overflowed"),
  test: flag("Test jobs", "Without test jobs"),
  hasModel: flag("Model known", "Model unknown"),
  hasCost: flag("Has a reported cost", "No reported cost"),
  hasError: flag("Has an error", NO_ERROR_TEXT),
} satisfies Record<FilterName, Label>;

export const FILTER_NAMES = Object.keys(FILTER_LABELS) as FilterName[];
