import { TOLERANCE_SECONDS, unixSeconds } from "@/lib/providers/signing/clock";
import type { WebhookRequest } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import { type Finding, quote } from "./evidence";

const MILLISECOND_DIGITS = 13;

const UNITS = [
  ["years", 365 * 86_400],
  ["days", 86_400],
  ["hours", 3600],
  ["minutes", 60],
] as const;

function describeSpan(seconds: number): string {
  const [unit, size] = UNITS.find(([, length]) => seconds >= 2 * length) ?? ["seconds", 1];
  return `${Math.round(seconds / size)} ${unit} (${seconds} s)`;
}

/** For a request whose signature is right and whose time is not. */
export function explainTime({ headers, receivedAt }: WebhookRequest, source: Source): Finding {
  const timestamp = source.provider.signing.timestampOf(headers) ?? "";
  const takeIn = { source: source.slug, why: "late" } as const;
  if (timestamp.length === MILLISECOND_DIGITS) {
    return {
      code: "timestamp_in_milliseconds",
      message: `The signature is right, but its timestamp, ${timestamp}, is in milliseconds instead of seconds.`,
      fix: "Change the sender to sign with Unix seconds. This delivery is authentic, so you can accept it.",
      takeIn,
    };
  }
  const age = unixSeconds(receivedAt) - Number(timestamp);
  const offset =
    age > 0 ? `too old: ${describeSpan(age)} behind` : `in the future: ${describeSpan(-age)} ahead of`;
  return {
    code: "clock_skew",
    message: `The signature is right, but its timestamp was ${offset} Landfall's clock on arrival, where ${TOLERANCE_SECONDS} s is allowed.`,
    fix:
      age > 0
        ? "Check that this machine's clock is not fast, and that no queue or proxy holds requests back. A replayed request looks the same. If this is not one, accept it."
        : "Check that this machine's clock is not slow and the sender's not fast. This delivery is authentic, so you can accept it.",
    takeIn,
  };
}

export function explainUnreadableTime({ headers }: WebhookRequest, source: Source): Finding {
  const { signing } = source.provider;
  const timestamp = signing.timestampOf(headers);
  return {
    code: "invalid_timestamp",
    message: timestamp
      ? `The timestamp is ${quote(timestamp)}, which is not a whole number of Unix seconds in plain digits.`
      : "The request has a signature but no timestamp.",
    fix: `Check the sender, and any proxy that drops headers. The ${signing.header} header should be ${signing.format}.`,
  };
}
