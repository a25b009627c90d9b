import type { Reason, Verdict } from "@/lib/common/words";
import { MAX_BODY_BYTES, MAX_BODY_TEXT } from "./limits";

/** What a sender is told. It says what happened and never why a signature failed to match. */
export interface Answer {
  status: number;
  body:
    | { verdict: Verdict; reason?: Reason; message?: string; deliveryId: string }
    | { error: { code: "unavailable"; message: string } };
}

const REJECTION_STATUS: Partial<Record<Reason, number>> = {
  unknown_source: 404,
  body_too_large: 413,
  unsupported_encoding: 415,
  keys_unavailable: 503,
};

/** Rules of Landfall's own, which a sender has no other way to learn. */
const REJECTION_MESSAGE: Partial<Record<Reason, string>> = {
  body_too_large: `The body is over the limit of ${MAX_BODY_TEXT} (${MAX_BODY_BYTES} bytes).`,
  unsupported_encoding: "The body must be sent uncompressed, with no Content-Encoding.",
};

export const NOT_STORED: Answer = {
  status: 503,
  body: { error: { code: "unavailable", message: "The delivery was not stored. Send it again." } },
};

export function answerWith(verdict: Verdict, reason: Reason | undefined, deliveryId: string): Answer {
  const status = verdict === "rejected" && reason ? (REJECTION_STATUS[reason] ?? 401) : 200;
  return { status, body: { verdict, reason, message: reason && REJECTION_MESSAGE[reason], deliveryId } };
}

/** With its length stated, a reply leaves in one write instead of as chunks. */
export function onTheWire({ status, body }: { status: number; body: object }) {
  const text = JSON.stringify(body);
  const headers: Record<string, string> = {
    "content-type": "application/json",
    "content-length": String(Buffer.byteLength(text)),
  };
  if (status === 503) headers["retry-after"] = "5";
  return { status, headers, text };
}
