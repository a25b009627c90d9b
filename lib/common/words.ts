/** The product's vocabulary, shared by the server and the pages. */

export const TERMINAL_OUTCOMES = ["completed", "failed", "canceled"] as const;
export type TerminalOutcome = (typeof TERMINAL_OUTCOMES)[number];

export const OUTCOMES = [...TERMINAL_OUTCOMES, "pending"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** How an event reached Landfall. */
export const VIAS = ["webhook", "poll"] as const;

export const VERDICTS = ["accepted", "duplicate", "unrecognized", "rejected"] as const;
export type Verdict = (typeof VERDICTS)[number];

export const UNRECOGNIZED_REASONS = ["invalid_json", "unknown_event", "missing_id", "invalid_id"] as const;
export type UnrecognizedReason = (typeof UNRECOGNIZED_REASONS)[number];

export const VERIFICATION_REASONS = [
  "no_secret",
  "missing_signature",
  "malformed_signature",
  "invalid_timestamp",
  "timestamp_too_old",
  "timestamp_in_future",
  "signature_mismatch",
  "wrong_account",
  "keys_unavailable",
] as const;
export type VerificationReason = (typeof VERIFICATION_REASONS)[number];

export const REJECTION_REASONS = [
  ...VERIFICATION_REASONS,
  "unknown_source",
  "body_too_large",
  "unsupported_encoding",
] as const;
export type RejectionReason = (typeof REJECTION_REASONS)[number];

export const REASONS = [...REJECTION_REASONS, ...UNRECOGNIZED_REASONS] as const;
export type Reason = (typeof REASONS)[number];

export const ERROR_CATEGORIES = [
  "content_policy",
  "invalid_input",
  "rate_limited",
  "billing",
  "timeout",
  "provider_error",
  "unknown",
] as const;
export type ErrorCategory = (typeof ERROR_CATEGORIES)[number];

export const OUTPUT_KINDS = ["image", "video", "audio", "file"] as const;
export type OutputKind = (typeof OUTPUT_KINDS)[number];

/** Pages say "lost" for `failed`. */
export const FILE_STATES = ["waiting", "kept", "failed", "removed"] as const;
export type FileState = (typeof FILE_STATES)[number];
