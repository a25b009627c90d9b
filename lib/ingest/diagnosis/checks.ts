import type { RejectionReason } from "@/lib/common/words";
import type { SigningScheme } from "@/lib/providers/types";
import type { Diagnosis } from "./schema";

type Check = [name: string, ...failsWith: RejectionReason[]];

/** These come before any other, and are listed only when they fail. */
const GATES: Check[] = [
  ["Source exists", "unknown_source"],
  ["Size within the limit", "body_too_large"],
  ["Body not compressed", "unsupported_encoding"],
];

/** The checks in the order that verification makes them, stopped by `reason`; all pass without one. */
export function checksFor(
  reason: RejectionReason | null,
  scheme: SigningScheme | undefined,
): Diagnosis["checks"] {
  const fails = ([, ...reasons]: Check) => reason !== null && reasons.includes(reason);
  const accountChecks: Check[] = [
    ["Account matches", "wrong_account"],
    ["Keys fetched", "keys_unavailable"],
  ];
  const checks: Check[] = [
    ...GATES.filter(fails),
    [scheme?.account ? "Account set" : "Secret set", "no_secret"],
    ["Header present", "missing_signature"],
    ["Header readable", "malformed_signature", "invalid_timestamp"],
    ...(scheme?.account ? accountChecks : []),
    ["Signature", "signature_mismatch"],
    ["Time", "timestamp_too_old", "timestamp_in_future"],
  ];
  const failedAt = reason === null ? checks.length : checks.findIndex(fails);
  return checks.map(([name], index) => ({
    name,
    status: index < failedAt ? "passed" : index === failedAt ? "failed" : "skipped",
  }));
}
