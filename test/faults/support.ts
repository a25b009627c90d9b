import pLimit from "p-limit";
import pg from "pg";
import { onTestFinished } from "vitest";
import { SimulatedApp } from "@/lib/simulators/app";
import { type Landfall, launchLandfall } from "../support/landfall";
import { query } from "../support/postgres";
import { SUME_SECRET, sendWebhook } from "../support/signed-webhook";
import { until } from "../support/waiting";

/** An instance that takes `sendWebhook`'s webhooks, and ends with the test. */
export async function launch(env: Record<string, string> = {}, databaseUrl?: string): Promise<Landfall> {
  const landfall = await launchLandfall({ databaseUrl, env: { SUME_WEBHOOK_SECRET: SUME_SECRET, ...env } });
  onTestFinished(async () => void (await landfall.kill()));
  return landfall;
}

/** The first destination, whose id is 1. */
export async function addApp(landfall: Landfall, settings: object = {}): Promise<SimulatedApp> {
  const app = await SimulatedApp.start();
  onTestFinished(() => app.close());
  await landfall.api("POST", "/destinations", { name: "App", url: app.url, ...settings });
  return app;
}

/** Sends the webhooks of `count` jobs, and returns the statuses that occurred. */
export async function sendMany(
  { webhookPortUrl }: Landfall,
  prefix: string,
  count: number,
): Promise<number[]> {
  const ids = Array.from({ length: count }, (_, n) => `${prefix}_${n}`);
  const replies = await pLimit(100).map(ids, (id) => sendWebhook(webhookPortUrl, id));
  return [...new Set(replies.map(({ status }) => status))];
}

export const healthOf = async ({ url }: Landfall) => (await fetch(`${url}/api/health`)).status;

/** Runs the statements in a transaction, and returns the way to end it. */
export async function holdOpen(databaseUrl: string, statements: string): Promise<() => Promise<void>> {
  const holder = new pg.Client(databaseUrl).on("error", () => {});
  onTestFinished(() => holder.end());
  await holder.connect();
  await holder.query(`BEGIN; ${statements}`);
  return () => holder.end();
}

export const connectionsTo = (databaseUrl: string) =>
  query(
    databaseUrl,
    `SELECT state, wait_event_type = 'Lock' AS "isBlocked", date_part('epoch', now() - query_start) AS seconds
     FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'landfall %'
       AND backend_type = 'client backend'`,
  );

export const allDelivered = (databaseUrl: string, timeoutMs?: number) =>
  until(
    async () =>
      (await query(databaseUrl, "SELECT FROM forwards WHERE state <> 'delivered' LIMIT 1")).length === 0,
    timeoutMs,
  );
