export const DUPLICATES_MEANING =
  "Duplicates are valid webhooks that repeat an event Landfall already had. They change nothing.";

export const RETRIES_MEANING =
  "Retries are webhooks that Landfall rejected, so the provider had to try again. Attempts that never reached Landfall are not counted.";
