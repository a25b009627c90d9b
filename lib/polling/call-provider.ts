import { setTimeout as sleep } from "node:timers/promises";
import { AppError } from "@/lib/common/errors";
import { ProviderApiError } from "@/lib/providers/api-error";
import type { ApiAccess } from "./api-access";
import { type Budget, noteFailure, noteSuccess, reserve } from "./budget";

const PERSON_WAITS_MS = 3_000;

/** Makes a call that has been reserved. The provider's failure is noted for the source, and returned. */
export async function callProvider<Result>(
  access: ApiAccess,
  budget: Budget,
  call: () => Promise<Result>,
): Promise<Result | ProviderApiError> {
  const startedAt = performance.now();
  let result: Result;
  try {
    result = await call();
  } catch (error) {
    if (!(error instanceof ProviderApiError)) throw error;
    await noteFailure(access, budget, error, performance.now() - startedAt);
    return error;
  }
  await noteSuccess(access, budget);
  return result;
}

/** Waits a moment for room if need be, and otherwise says when to come back. */
export async function reserveForPerson(access: ApiAccess, budget: Budget): Promise<void> {
  const deadline = Date.now() + PERSON_WAITS_MS;
  for (let waitMs = await reserve(access, budget, "person"); waitMs > 0; ) {
    if (Date.now() + waitMs > deadline) {
      const seconds = Math.ceil(waitMs / 1000);
      const message = `${access.source.provider.label}'s rate limit allows no more calls just now. Try again in ${seconds} s.`;
      throw new AppError("rate_limited", message, seconds);
    }
    await sleep(waitMs);
    waitMs = await reserve(access, budget, "person");
  }
}

export function toAppError({ failure, message, retryAfterSeconds }: ProviderApiError): AppError {
  return new AppError(
    failure === "rate_limited" ? "rate_limited" : "provider_error",
    message,
    retryAfterSeconds ?? undefined,
  );
}
