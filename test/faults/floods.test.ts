import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Agent, request } from "undici";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { MAX_BODY_BYTES, REJECTION_BUDGET } from "@/lib/ingest/limits";
import { Simulator } from "@/lib/simulators/simulator";
import type { SignedRequest } from "@/lib/simulators/types";
import { wireBytes } from "../bench/load";
import { newWebhook } from "../bench/traffic";
import { type Landfall, launchLandfall } from "../support/landfall";
import { MiB, peakMemory } from "../support/memory";
import { query } from "../support/postgres";
import { LONG, TIME_LIMIT_MS } from "./scale";

const dispatcher = new Agent();
let sume: Simulator;
let landfall: Landfall;

beforeAll(async () => {
  sume = await Simulator.start("sume");
  landfall = await launchLandfall({ env: { SUME_WEBHOOK_SECRET: sume.secret } });
});
afterAll(() => Promise.all([dispatcher.destroy(), landfall.stop(), sume.close()]));

describe.each(["url", "webhookPortUrl"] as const)(
  "through the door at %s",
  { timeout: TIME_LIMIT_MS },
  (door) => {
    const url = () => `${landfall[door]}/api/webhooks/sume`;

    async function post({ headers, body }: SignedRequest): Promise<number> {
      const response = await request(url(), { method: "POST", headers, body, dispatcher });
      await response.body.dump();
      return response.statusCode;
    }

    /** Sends authentic webhooks for as long as the trouble lasts. Each must be accepted at its first attempt. */
    async function withstand<Result>(trouble: Promise<Result>, sizes = [1024, 200_000]): Promise<Result> {
      let isOver = false;
      const ended = trouble.finally(() => {
        isOver = true;
      });
      do {
        for (const size of sizes)
          expect((await sume.send(newWebhook(sume, size), url())).json.verdict).toBe("accepted");
        await sleep(50);
      } while (!isOver);
      expect(peakMemory(landfall.pid)).toBeLessThan(1024 * MiB);
      return ended;
    }

    test("a flood of unsigned 1 MiB requests stays within the budget, and evicts no signed one", async () => {
      const signed = await sume.send(newWebhook(sume, 1024, { secret: "wrong" }), url());
      const unsigned = { headers: {}, body: newWebhook(sume, MiB).body };
      let left = LONG ? 3000 : 100;
      const statuses = new Set<number>();
      const connection = async () => {
        while (left-- > 0) statuses.add(await post(unsigned));
      };
      await withstand(Promise.all(Array.from({ length: 64 }, connection)));

      statuses.delete(503);
      expect(statuses).toEqual(new Set([401]));
      const [held] = await query(
        landfall.databaseUrl,
        `SELECT sum(length(body) + length(headers))::float8 AS bytes, bool_or(id = $1) AS "hasSigned",
         (SELECT sum(bytes)::float8 FROM rejection_groups) AS counted
       FROM deliveries WHERE verdict = 'rejected'`,
        [signed.json.deliveryId],
      );
      expect(held).toEqual({ bytes: held.counted, counted: held.bytes, hasSigned: true });
      expect(held.bytes).toBeLessThanOrEqual(REJECTION_BUDGET.bytes);
    });

    test("senders that stall in their headers or their bodies keep nobody out", async () => {
      const bytes = wireBytes(url(), newWebhook(sume, MAX_BODY_BYTES, { secret: "wrong" }));
      const stalled = Array.from({ length: LONG ? 1500 : 150 }, (_, index) => {
        const socket = connect(Number(new URL(url()).port), "127.0.0.1").on("error", () => {});
        socket.write(bytes.subarray(0, [40, 2_000, 300_000][index % 3]));
        return socket;
      });
      await withstand(sleep(LONG ? 15_000 : 1_000));
      for (const socket of stalled) socket.destroy();
    });

    test.each(["authentic", "forged"])(
      "many %s bodies of 10 MiB at once are stored whole or turned away",
      async (kind) => {
        const webhook = newWebhook(sume, MAX_BODY_BYTES, kind === "forged" ? { secret: "wrong" } : {});
        const count = LONG ? 200 : 12;
        const statuses = await withstand(
          Promise.all(Array.from({ length: count }, () => post(webhook))),
          [1024],
        );

        const answered = statuses.filter((status) => status !== 503);
        expect(new Set(answered)).toEqual(new Set([kind === "forged" ? 401 : 200]));
        const [{ whole }] = await query(
          landfall.databaseUrl,
          "SELECT count(*)::int AS whole FROM deliveries WHERE job_id = $1 AND length(body) = $2",
          [webhook.jobId, MAX_BODY_BYTES],
        );
        if (kind === "authentic") expect(whole).toBeGreaterThanOrEqual(answered.length);
      },
    );
  },
);
