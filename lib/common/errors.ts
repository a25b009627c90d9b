export const ERROR_STATUS = {
  invalid_request: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  /** The action needs the source's API key. */
  no_api_key: 409,
  /** A file that was lost, pruned or erased. */
  gone: 410,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  provider_error: 502,
  unavailable: 503,
} as const;

type ErrorCode = keyof typeof ERROR_STATUS;

/** A failure that the caller can act on. Its message is shown to them as it is. */
export class AppError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
  }
}

/** The last line of an error's message, which is where Prisma puts the cause. */
export function errorMessage(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.trim().split("\n").at(-1) ?? message;
}
