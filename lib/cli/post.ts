import { isUntrustedCertificate, UNTRUSTED_CERTIFICATE } from "@/lib/common/certificates";

const TIMEOUT_MS = 15_000;

/** `fetch` hides the reason for a failed connection inside `cause`. */
export function networkProblem(error: unknown): string {
  const { cause = error } = error as Error;
  const { message, code } = cause as NodeJS.ErrnoException;
  return isUntrustedCertificate(code) ? UNTRUSTED_CERTIFICATE : message || String(code);
}

/** Posts JSON as a provider does: with a time limit, and following no redirect. */
export function postJson(
  url: string,
  headers: Record<string, string>,
  body: Buffer | string,
): Promise<Response> {
  return fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: typeof body === "string" ? body : new Uint8Array(body),
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
}
