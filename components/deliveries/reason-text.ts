import type { Reason } from "@/lib/common/words";

export const REASON_TEXT: Record<Reason, string> = {
  no_secret: "The source had no secret yet",
  missing_signature: "The provider's signature was missing",
  malformed_signature: "The signature could not be read",
  invalid_timestamp: "The timestamp could not be read",
  timestamp_too_old: "Correctly signed, but too long ago",
  timestamp_in_future: "Correctly signed, but dated ahead",
  signature_mismatch: "The signature did not match",
  wrong_account: "It named another account",
  keys_unavailable: "The provider's keys could not be fetched",
  unknown_source: "The URL named no source",
  body_too_large: "The body was over 10 MiB",
  unsupported_encoding: "The body was compressed",
  invalid_json: "The body is not JSON",
  unknown_event: "The event is not one that Landfall knows",
  missing_id: "The body has no job id",
  invalid_id: "The job id cannot be used",
};

/** The rejections that a change to a source can mend. */
export const MENDABLE_REASONS: Reason[] = [
  "no_secret",
  "signature_mismatch",
  "wrong_account",
  "keys_unavailable",
  "unknown_source",
];
