import type { ErrorCategory } from "@/lib/common/words";

export const CATEGORY_TEXT: Record<ErrorCategory, string> = {
  content_policy: "Content policy",
  invalid_input: "Invalid input",
  rate_limited: "Rate limited",
  billing: "Billing",
  timeout: "Timeout",
  provider_error: "Provider error",
  unknown: "Unknown cause",
};

export function retryText(retryable: boolean | null): string | null {
  if (retryable === null) return null;
  return retryable ? "Retryable: the same request may work later" : "Not retryable";
}

/** Erasing takes the error of a failed job too. */
export const NO_ERROR_TEXT = "No error, or erased";
