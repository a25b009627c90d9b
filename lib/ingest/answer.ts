import type { Reason, Verdict } from "@/lib/common/words";

/** What a sender is told. It says what happened and never why a signature failed to match. */
export interface Answer {
  status: number;
  body:
    | { verdict: Verdict; reason?: Reason; deliveryId: string }
    | { error: { code: "unavailable"; message: string } };
}

const REJECTION_STATUS: Partial<Record<Reason, number>> = {
  unknown_source: 404,
  body_too_large: 413,
  unsupported_encoding: 415,
  keys_unavailable: 503,
};

const JSON_HEADERS = { "content-type": "application/json" };
const RETRY_HEADERS = { ...JSON_HEADERS, "retry-after": "5" };

export const NOT_STORED: Answer = {
  status: 503,
  body: { error: { code: "unavailable", message: "The delivery was not stored. Send it again." } },
};

export function answerWith(verdict: Verdict, reason: Reason | undefined, deliveryId: string): Answer {
  const status = verdict === "rejected" && reason ? (REJECTION_STATUS[reason] ?? 401) : 200;
  return { status, body: { verdict, reason, deliveryId } };
}

export function answerHeaders(status: number): Record<string, string> {
  return status === 503 ? RETRY_HEADERS : JSON_HEADERS;
}
