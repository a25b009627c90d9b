import { AppError } from "@/lib/common/errors";
import { newDeliveryId } from "@/lib/ingest/delivery-id";
import { queues } from "@/lib/ingest/queues";
import { receive } from "@/lib/ingest/receive";
import { newTestJobId } from "@/lib/ingest/test-events";
import { readBody } from "@/lib/providers/read-body";
import type { Source } from "@/lib/sources/source";
import type { DeliveryAnswer, TestEventResult } from "./schemas";

const HEADERS = { "content-type": "application/json", "user-agent": "Landfall test event" };

async function storeUnverified(source: Source, body: Buffer, receivedAt: Date): Promise<DeliveryAnswer> {
  const id = newDeliveryId(receivedAt);
  const delivery = {
    id,
    receivedAt,
    sentTo: null,
    headers: JSON.stringify(HEADERS),
    body,
    bodySize: body.length,
  };
  const reading = readBody(source.provider, body, HEADERS, source);
  return { verdict: await queues.arrivals.add({ source, delivery, reading }), deliveryId: id };
}

/** Puts a marked sample through the source: signed with its newest secret, unless only the provider can sign. */
export async function sendTestEvent(source: Source): Promise<TestEventResult> {
  const { provider, settings, secrets, slug } = source;
  const jobId = newTestJobId();
  const at = new Date();
  const body = provider.sample({ jobId, outcome: "completed", at, settings });
  if (!provider.sign) return { ...(await storeUnverified(source, body, at)), jobId, signed: false };

  const secret = secrets.at(-1);
  if (!secret)
    throw new AppError("conflict", "Enter this source's signing secret first: it signs the test event.");
  const { body: answer } = await receive(slug, { ...HEADERS, ...provider.sign(body, secret, at) }, body, at);
  if ("error" in answer) throw new AppError("unavailable", answer.error.message, 5);
  return { ...answer, jobId, signed: true };
}
