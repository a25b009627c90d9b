import { db, Prisma } from "@/lib/db/client";
import { forwardBody } from "@/lib/forwarding/body";
import { createDestination } from "@/lib/forwarding/destinations";
import { packEvents, unpackEvents } from "@/lib/forwarding/stored-event";
import { receive } from "@/lib/ingest/receive";
import { providers } from "@/lib/providers/registry";
import { requireSource } from "@/lib/sources/cache";
import { query } from "../support/database";
import { SUME_SECRET } from "../support/signed-webhook";

export const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);

/** Text that is in a job's body, headers and error, and nowhere else. */
export const contentOf = (jobId: string) => `private words of ${jobId.replace(/^job_/, "")}`;

/** A failed job's webhook, as if it had arrived `age` days ago. */
export async function arrive(
  jobId: string,
  age: number,
  { secret = SUME_SECRET, event = "job.failed", fields = {}, slug = "sume", query = "" } = {},
) {
  const at = daysAgo(age);
  const sample = JSON.parse(providers.sume.sample({ jobId, outcome: "failed", at, settings: {} }).toString());
  const body = Buffer.from(
    JSON.stringify({ ...sample, event, error: { message: contentOf(jobId) }, ...fields }),
  );
  const headers = { ...providers.sume.sign!(body, secret, at), "x-note": contentOf(jobId) };
  return (await receive(slug, headers, body, at, query)).body as { verdict: string; deliveryId: string };
}

/** Searches every table in the catalogue, as text and as bytes. */
export async function tablesHolding(text: string, url = process.env.DATABASE_URL!): Promise<string[]> {
  const tables = await query(
    url,
    "SELECT oid::regclass::text AS name FROM pg_class WHERE relkind IN ('r', 'm') AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')",
  );
  const searches = tables.map(
    ({ name }) =>
      `SELECT '${name}' AS name FROM ${name} AS row WHERE strpos(row::text, $1) > 0 OR strpos(row::text, $2) > 0`,
  );
  const holding = await query(url, searches.join(" UNION "), [text, Buffer.from(text).toString("hex")]);
  return holding.map(({ name }) => name).sort();
}

/** The body that the job's forward would be sent with now. */
export async function forwardOf(jobId: string) {
  const packed = await db().$queryRaw<any>`
    WITH forward AS (SELECT *, id AS turn, NULL::json AS extra FROM forwards WHERE job_id = ${jobId})
    ${Prisma.raw(packEvents("TABLE forward"))}`;
  const [event] = unpackEvents(packed);
  return JSON.parse(forwardBody(event!, await requireSource("sume"), event!.body)).data;
}

/** Nothing is sent to it, so its forwards stay as the test leaves them. */
export const addDestination = () =>
  createDestination({ name: "app", url: "http://127.0.0.1:1/", paused: true });

export const setForwards = (state: string) => db().forward.updateMany({ data: { state } });
