import { providers } from "@/lib/providers/registry";

export const SUME_SECRET = "a-signing-secret-for-tests";

/** A completed Sume job's webhook, for a Landfall whose `sume` source has SUME_SECRET. */
export function signedWebhook(jobId: string, padding = 0) {
  const at = new Date();
  const sample = providers.sume.sample({ jobId, outcome: "completed", at, settings: {} });
  const body = Buffer.concat([sample, Buffer.alloc(padding, " ")]);
  return { body, headers: providers.sume.sign!(body, SUME_SECRET, at) };
}

export async function sendWebhook(origin: string, jobId: string, padding = 0) {
  const response = await fetch(`${origin}/api/webhooks/sume`, {
    method: "POST",
    ...signedWebhook(jobId, padding),
  } as any);
  return { status: response.status, ...(await response.json()) };
}
