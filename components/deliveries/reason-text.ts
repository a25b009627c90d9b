import type { Reason } from "@/lib/common/words";

export const REASON_TEXT: Record<Reason, string> = {
  no_secret: "The source had no secret yet",
  missing_signature: "The signature was missing",
  malformed_signature: "The signature could not be read",
  invalid_timestamp: "The timestamp could not be read",
  timestamp_too_old: "The timestamp was too old",
  timestamp_in_future: "The timestamp was in the future",
  signature_mismatch: "The signature did not match",
  wrong_account: "It was for another account",
  keys_unavailable: "The provider's keys could not be fetched",
  unknown_source: "No source had this URL",
  body_too_large: "The body was over 10 MiB",
  unsupported_encoding: "The body was compressed",
  invalid_json: "The body is not JSON",
  unknown_event: "The event is not one that Landfall knows",
  missing_id: "The body has no job id",
  invalid_id: "The job id cannot be used",
};

/** What usually helps. A single delivery's diagnosis is more exact. */
export const USUAL_FIX: Record<Reason, string> = {
  no_secret: "Save the source's signing secret, then recover them.",
  missing_signature: "Check that the provider signs its webhooks, and that this is the right source for it.",
  malformed_signature: "Check that nothing on the way changes the headers.",
  invalid_timestamp: "Check that nothing on the way changes the headers.",
  timestamp_too_old: "Check this server's clock, and anything that delays requests.",
  timestamp_in_future: "Check this server's clock.",
  signature_mismatch: "Check the signing secret, and that nothing on the way changes the body.",
  wrong_account: "Check the account id in the source's settings.",
  keys_unavailable: "Let this server reach the provider, then recover them.",
  unknown_source: "Correct the URL at the provider, or add a source with that slug.",
  body_too_large: "Have the provider send links to files in place of their content.",
  unsupported_encoding: "Turn off compression at the sender or the proxy.",
  invalid_json: "Check what the sender posts to this URL.",
  unknown_event: "Ignore test pings. For a job's event, map it or upgrade Landfall.",
  missing_id: "Ignore test pings. For a job's event, check the source's mapping.",
  invalid_id: "Check which field the job id is read from.",
};

/** The rejections that a change to a source can mend. */
export const MENDABLE_REASONS: Reason[] = [
  "no_secret",
  "signature_mismatch",
  "wrong_account",
  "keys_unavailable",
  "unknown_source",
];
