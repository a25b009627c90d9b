export const PROVIDER_FAILURES = [
  "unauthorized",
  "forbidden",
  "not_found",
  "rate_limited",
  "unavailable",
  "timeout",
  "malformed",
  "refused",
] as const;
export type ProviderFailure = (typeof PROVIDER_FAILURES)[number];

/** A provider's API did not do what was asked. The message carries the provider's own words. */
export class ProviderApiError extends Error {
  constructor(
    readonly failure: ProviderFailure,
    message: string,
    readonly status: number | null = null,
    readonly retryAfterSeconds: number | null = null,
  ) {
    super(message);
  }
}
