import type { Reason } from "@/lib/common/words";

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
