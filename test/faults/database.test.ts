import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import pg from "pg";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Simulator } from "@/lib/simulators/simulator";
import { newWebhook } from "../bench/traffic";
import { type Landfall, launchLandfall } from "../support/landfall";
import { MiB, peakMemory } from "../support/memory";
import { createDatabase, query } from "../support/postgres";
import { until } from "../support/waiting";
import { LONG, TIME_LIMIT_MS } from "./scale";

/** A relay in front of Postgres. A connection that is open while it is cut never carries a byte again. */
async function startRelay(databaseUrl: string) {
  const url = new URL(databaseUrl);
  const path = `${url.searchParams.get("host")}/.s.PGSQL.5432`;
  const sockets = new Set<Socket>();
  let isCut = false;
  const server = createServer((client) => {
    const ends = isCut ? [client] : [client, connect(path)];
    for (const end of ends) {
      sockets.add(end);
      end
        .on("error", () => {})
        .on("close", () => {
          for (const other of ends) other.destroy();
        });
    }
    if (ends[1]) client.pipe(ends[1]).pipe(client);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `postgresql://${url.username}@127.0.0.1:${(server.address() as AddressInfo).port}${url.pathname}`,
    cut() {
      isCut = true;
      for (const socket of sockets) socket.unpipe().resume();
    },
    mend() {
      isCut = false;
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

let sume: Simulator;
let databaseUrl: string;
let relay: Awaited<ReturnType<typeof startRelay>>;
let landfall: Landfall;

beforeAll(async () => {
  sume = await Simulator.start("sume");
  databaseUrl = await createDatabase();
  relay = await startRelay(databaseUrl);
  landfall = await launchLandfall({ databaseUrl: relay.url, env: { SUME_WEBHOOK_SECRET: sume.secret } });
});
afterAll(async () => {
  await landfall.kill();
  relay.close();
  await sume.close();
});

async function setReadOnly(setting: "on" | "off") {
  const name = new URL(databaseUrl).pathname.slice(1);
  const server = process.env.TEST_POSTGRES_URL!;
  await query(server, `ALTER DATABASE ${name} SET default_transaction_read_only = ${setting}`);
  if (setting === "on")
    await query(server, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1", [
      name,
    ]);
}

/** Each brings its fault about, and returns what ends it. */
const FAULTS: Record<string, () => Promise<() => unknown>> = {
  "refuses writes": async () => {
    await setReadOnly("on");
    return () => setReadOnly("off");
  },
  "is held by a lock": async () => {
    const holder = new pg.Client(databaseUrl);
    await holder.connect();
    await holder.query("BEGIN; LOCK TABLE deliveries");
    return () => holder.end();
  },
  "stops answering": async () => {
    relay.cut();
    return relay.mend;
  },
};

test.each(Object.keys(FAULTS))(
  "a database that %s brings 503s before Sume gives up, and no restart is needed",
  { timeout: TIME_LIMIT_MS },
  async (fault) => {
    const doors = [landfall.url, landfall.webhookPortUrl].map((origin) => `${origin}/api/webhooks/sume`);
    const health = async () => (await fetch(`${landfall.url}/api/health`)).status;
    const first = newWebhook(sume);
    expect(await health()).toBe(200);

    const end = await FAULTS[fault]();
    for (let wave = 0; wave < (LONG ? 6 : 1); wave++) {
      const webhooks = [first, ...Array.from({ length: LONG ? 1500 : 100 }, () => newWebhook(sume, 50_000))];
      // The simulator gives up after ten seconds, as Sume does.
      const answers = webhooks.map((webhook, index) =>
        sume.send(webhook, doors[index % 2]).then(({ status }) => status),
      );
      expect(new Set(await Promise.all([health(), ...answers]))).toEqual(new Set([503]));
    }
    await end();

    await until(async () => (await sume.send(first, doors[0])).status === 200);
    expect(await query(databaseUrl, "SELECT outcome FROM events WHERE job_id = $1", [first.jobId])).toEqual([
      { outcome: "completed" },
    ]);
    await until(async () => (await health()) === 200);
    expect(peakMemory(landfall.pid)).toBeLessThan(1024 * MiB);
  },
);
