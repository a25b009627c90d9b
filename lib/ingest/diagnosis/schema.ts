import { z } from "zod";

const DIAGNOSIS_CODES = [
  "now_valid",
  "no_secret",
  "unsigned",
  "malformed_signature",
  "unsupported_scheme",
  "invalid_timestamp",
  "timestamp_in_milliseconds",
  "clock_skew",
  "other_source_secret",
  "retired_secret",
  "wrong_provider",
  "wrong_separator",
  "wrong_key_encoding",
  "secret_whitespace",
  "wrong_account",
  "keys_unavailable",
  "body_reserialized",
  "body_whitespace_changed",
  "unknown_source",
  "body_too_large",
  "unsupported_encoding",
  "unexplained",
] as const;

export const diagnosisSchema = z.object({
  code: z.enum(DIAGNOSIS_CODES),
  /** The cause. */
  message: z.string(),
  fix: z.string(),
  /** In the order that they run, with today's secrets and as of the request's arrival. */
  checks: z.array(z.object({ name: z.string(), status: z.enum(["passed", "failed", "skipped"]) })),
  /** Set only when the request is authentic for that source, apart from its time or its address. */
  takeIn: z.object({ source: z.string(), why: z.enum(["late", "wrong_source"]) }).nullable(),
  /** Where a provider's keys sign for all its customers: the one that it signed this request for. */
  account: z.object({ setting: z.string(), label: z.string(), value: z.string() }).nullable(),
});

export type Diagnosis = z.infer<typeof diagnosisSchema>;
