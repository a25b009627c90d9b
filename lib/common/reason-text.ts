import type { Reason } from "./words";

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
