import { exchange } from "@/lib/http/client";

/** Posts JSON as a provider does. Throws if no status comes back. */
export async function postJson(url: string, headers: Record<string, string>, body: Buffer | string) {
  const { status, failure, ...reply } = await exchange(new URL(url), {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body,
    timeoutMs: 15_000,
    maxBytes: 8 * 1024,
  });
  if (status === null) throw new Error(failure?.message);
  return { status, ok: status < 300, text: reply.body.toString() };
}
