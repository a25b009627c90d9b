/** Lenient readers for fields of a provider's JSON: an odd value loses that field and nothing else. */
import { parseISO } from "date-fns/parseISO";
import { cleanText } from "@/lib/common/text";
import type { JobError } from "../types";

export type Fields = Record<string, unknown>;

const MAX_NAME_LENGTH = 200;
const MAX_MESSAGE_LENGTH = 4000;
/** Search indexes all of it, which every webhook that has one pays for. */
export const MAX_PROMPT_LENGTH = 2000;
const MAX_COST_USD = 1e9;
const MAX_SECONDS = 1e9;
const YEAR_10000 = Date.UTC(10_000, 0, 1);
/** As seconds this is the year 5138, so a larger number is taken for milliseconds. */
const MAX_UNIX_SECONDS = 1e11;
const DECIMAL = /^\d{1,20}(\.\d{1,30})?$/;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,12})?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;
const NO_FIELDS: Fields = Object.freeze({});

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : NO_FIELDS;
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function readText(value: unknown, maxLength: number): string | null {
  return typeof value === "string" ? cleanText(value, maxLength).trim() || null : null;
}

/** A short text that may be indexed: a model, an event name or a code. */
export function readName(value: unknown): string | null {
  return readText(value, MAX_NAME_LENGTH);
}

/** A prompt that had to be cut ends in an ellipsis. */
export function readPrompt(value: unknown): string | null {
  if (typeof value !== "string") return null;
  const prompt = value.replaceAll("\0", "").trim();
  if (prompt.length <= MAX_PROMPT_LENGTH) return prompt.toWellFormed() || null;
  const start = prompt.slice(0, MAX_PROMPT_LENGTH - 1).replace(/[\ud800-\udbff]$/, "");
  return `${start.toWellFormed()}…`;
}

/** A finite number of zero or more, which may have been sent as text. */
export function readAmount(value: unknown): number | null {
  const amount = typeof value === "string" && DECIMAL.test(value.trim()) ? Number(value) : value;
  return typeof amount === "number" && Number.isFinite(amount) && amount >= 0 ? amount : null;
}

export function readCost(value: unknown, unitsPerDollar = 1): number | null {
  const amount = readAmount(value);
  return amount !== null && amount / unitsPerDollar < MAX_COST_USD ? amount / unitsPerDollar : null;
}

export function readSeconds(value: unknown): number | null {
  const seconds = readAmount(value);
  return seconds !== null && seconds < MAX_SECONDS ? seconds : null;
}

function readMilliseconds(value: unknown): number {
  const unix = readAmount(value);
  if (unix !== null) return unix < MAX_UNIX_SECONDS ? unix * 1000 : unix;
  const parts = typeof value === "string" ? ISO_TIME.exec(value.trim()) : null;
  if (!parts) return Number.NaN;
  // With no zone it is UTC: the zone of this machine says nothing about the sender's.
  const [, day, time, zone = "Z"] = parts;
  return parseISO(`${day}T${time}${/^[+-]/.test(zone) ? zone : "Z"}`).getTime();
}

/** An ISO 8601 or Unix time. Other spellings are ambiguous, and are dropped. */
export function readTime(value: unknown): Date | null {
  const milliseconds = readMilliseconds(value);
  return milliseconds >= 0 && milliseconds < YEAR_10000 ? new Date(milliseconds) : null;
}

/** When a job reached a stage. Some senders write 0 for one that it has not reached. */
export function readStageTime(value: unknown): Date | null {
  const time = readTime(value);
  return time?.getTime() ? time : null;
}

/** An error given as a string, or as an object with a message or a code. */
export function readError(value: unknown): JobError | null {
  const fields = fieldsOf(value);
  const code = readName(typeof fields.code === "number" ? String(fields.code) : fields.code);
  const message = readText(
    typeof value === "string" ? value : (fields.message ?? fields.detail),
    MAX_MESSAGE_LENGTH,
  );
  if (code === null) return message === null ? null : { message };
  return { message: message ?? code, code };
}
