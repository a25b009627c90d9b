import { createHmac, timingSafeEqual } from "node:crypto";
import { PrismaPg } from "@prisma/adapter-pg";
import { v7 } from "uuid";
import { PrismaClient } from "@/lib/db/generated/client";

const prisma = new PrismaClient({ adapter: new PrismaPg({ connectionString: process.env.DATABASE_URL }) });

/** A Sume receiver as it is usually written: the rows that Landfall writes, in a transaction for each request. */
export async function POST(request: Request) {
  const body = Buffer.from(await request.arrayBuffer());
  const timestamp = request.headers.get("x-sume-webhook-timestamp");
  const given = Buffer.from(request.headers.get("x-sume-webhook-signature") ?? "");
  const digest = createHmac("sha256", process.env.SUME_WEBHOOK_SECRET!).update(`${timestamp}.`).update(body);
  const expected = Buffer.from(`sume-v1=${digest.digest("hex")}`);
  const isFresh = Math.abs(Date.now() / 1000 - Number(timestamp)) <= 300;
  if (!isFresh || given.length !== expected.length || !timingSafeEqual(given, expected)) {
    return Response.json({ verdict: "rejected" }, { status: 401 });
  }

  const { event: rawEvent, job_id: jobId, payload } = JSON.parse(body.toString());
  const outcome = rawEvent.replace("job.", "");
  const [deliveryId, receivedAt] = [v7(), new Date()];
  const job = { sourceId: 1, jobId };

  const verdict = await prisma.$transaction(async (tx) => {
    const { count } = await tx.event.createMany({
      data: { ...job, dedupeKey: jobId, rawEvent, outcome, receivedAt, deliveryId },
      skipDuplicates: true,
    });
    const verdict = count ? "accepted" : "duplicate";
    const headers = JSON.stringify(Object.fromEntries(request.headers));
    await tx.delivery.createMany({
      data: {
        ...job,
        id: deliveryId,
        receivedAt,
        verdict,
        dedupeKey: jobId,
        rawEvent,
        headers,
        body,
        bodySize: body.length,
      },
    });
    await tx.job.upsert({
      where: { sourceId_jobId: job },
      create: {
        ...job,
        createdAt: receivedAt,
        updatedAt: receivedAt,
        outcome,
        rawEvent,
        outputs: payload?.artifacts,
      },
      update: { duplicates: { increment: 1 } },
      select: { seq: true },
    });
    if (count) await tx.outcomeChange.createMany({ data: { ...job, xid: 0, eventKey: jobId } });
    return verdict;
  });

  console.log(JSON.stringify({ verdict, outcome, rawEvent, jobId, deliveryId }));
  return Response.json({ verdict, deliveryId });
}
