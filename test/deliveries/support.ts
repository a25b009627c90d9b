import { randomUUID } from "node:crypto";
import { getBulkRun } from "@/lib/bulk/runs";
import { db } from "@/lib/db/client";
import { recoveryKind, startRecovery } from "@/lib/deliveries/recovery/bulk";
import { recoverySchema } from "@/lib/deliveries/schemas";
import { receive } from "@/lib/ingest/receive";
import { providers } from "@/lib/providers/registry";
import { createSource } from "@/lib/sources/create";
import { advanceRun } from "../support/work";

export const newSlug = () => `s-${randomUUID().slice(0, 8)}`;

export async function sumeSource(...secrets: string[]) {
  return (await createSource({ slug: newSlug(), provider: "sume", secrets })).slug;
}

export const completed = (jobId: string, extra = {}) => ({ event: "job.completed", job_id: jobId, ...extra });

/** Receives a body signed as Sume signs, or unsigned with a null secret. Returns the answer's body. */
export async function send(
  slug: string,
  secret: string | null,
  json: unknown,
  { receivedAt = new Date(), signedAt = undefined as Date | undefined, headers = {}, query = "" } = {},
): Promise<any> {
  const body = Buffer.isBuffer(json) ? json : Buffer.from(JSON.stringify(json));
  const signature = secret === null ? {} : providers.sume.sign!(body, secret, signedAt ?? receivedAt);
  return (await receive(slug, { ...signature, ...headers }, body, receivedAt, query)).body;
}

export const hoursAgo = (hours: number) => new Date(Date.now() - hours * 3_600_000);
export const storedRow = (id: string) => db().delivery.findUniqueOrThrow({ where: { id } });
export const jobNamed = (jobId: string) => db().job.findFirst({ where: { jobId } });

/** Runs a bulk recovery to its end, in this process. */
export async function recoverAll(filter: object) {
  const { id } = await startRecovery(recoverySchema.parse(filter), "admin@example.test");
  await advanceRun(id, [recoveryKind]);
  return getBulkRun(id);
}
