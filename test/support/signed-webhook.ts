import { providers } from "@/lib/providers/registry";

export const SUME_SECRET = "a-signing-secret-for-tests";

/** A completed Sume job's webhook, for a Landfall whose `sume` source has SUME_SECRET. */
export function signedWebhook(jobId: string) {
  const at = new Date();
  const body = providers.sume.sample({ jobId, outcome: "completed", at, settings: {} });
  return { body, headers: providers.sume.sign!(body, SUME_SECRET, at) };
}

export async function sendWebhook(origin: string, jobId: string) {
  const response = await fetch(`${origin}/api/webhooks/sume`, {
    method: "POST",
    ...signedWebhook(jobId),
  } as any);
  return { status: response.status, ...(await response.json()) };
}
