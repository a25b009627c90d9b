import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import type pg from "pg";
import { expect } from "vitest";
import type { ProviderName } from "@/lib/providers/registry";
import type { SimulatedApp } from "@/lib/simulators/app";
import type { Simulator } from "@/lib/simulators/simulator";
import type { Ending, SignedRequest } from "@/lib/simulators/types";
import type { Landfall } from "../support/landfall";
import { SHAPES, type Shape } from "./shapes";

export const DOORS = { "Next route": "url", "webhook port": "webhookPortUrl" } as const;

/** Filled in before the first test. */
export interface Rig {
  instances: Landfall[];
  pool: pg.Pool;
  app: SimulatedApp;
  simulators: Record<ProviderName, Simulator>;
}

type Changes = Partial<Record<keyof Shape, unknown>>;

type Where = { slug?: string; path?: string; instance?: number };

/** One provider behind one door. */
export class Subject {
  readonly shape: Shape;

  constructor(
    readonly rig: Rig,
    readonly name: ProviderName,
    readonly door: keyof typeof DOORS,
  ) {
    this.shape = SHAPES[name];
  }

  get simulator() {
    return this.rig.simulators[this.name];
  }

  get api() {
    return this.rig.instances[0].api;
  }

  get slug() {
    return `main-${this.name}`;
  }

  /** A source of its own for a test, with no API key so that nothing but webhooks changes its jobs. */
  async addSource(changes = {}, slug = `own-${randomUUID()}`) {
    const reply = await this.api("POST", "/sources", {
      ...this.simulator.sourceInput(),
      apiKey: null,
      slug,
      ...changes,
    });
    expect(reply.status, JSON.stringify(reply.body)).toBe(201);
    return slug;
  }

  /** A new job's webhook body, with some of the fields in its shape replaced. */
  event(changes: Changes = {}, ending: Ending | null = "completed") {
    const job = this.simulator.createJob({ ending });
    const json = JSON.parse(this.simulator.webhook(job).body.toString());
    for (const [field, value] of Object.entries(changes)) {
      const path = this.shape[field]?.split(".");
      if (path) path.slice(0, -1).reduce((parent, key) => parent[key], json)[path.at(-1)] = value;
    }
    return { id: (changes.id as string) ?? job.id, json, text: JSON.stringify(json) };
  }

  /** Starts a request whose body the caller writes. With no content-length it is chunked. */
  open(
    headers: Record<string, string>,
    { slug = this.slug, path = `/api/webhooks/${slug}`, instance = 0 }: Where = {},
  ) {
    const origin = this.rig.instances[instance][DOORS[this.door]];
    const outgoing = request(origin, { path, method: "POST", headers });
    const answer = once(outgoing, "response").then(async ([response]) => ({
      status: response.statusCode,
      retryAfter: response.headers["retry-after"],
      ...JSON.parse(await text(response)),
    }));
    return { outgoing, answer };
  }

  post({ headers, body }: SignedRequest, where?: Where) {
    const { outgoing, answer } = this.open({ ...headers, "content-length": String(body.length) }, where);
    outgoing.end(body);
    return answer;
  }

  /** Signs correctly, and posts. */
  send(body: Buffer | string, where?: Where) {
    return this.post(this.simulator.sign(body), where);
  }

  async delivery(id: string) {
    return (await this.rig.pool.query("SELECT * FROM deliveries WHERE id = $1", [id])).rows[0];
  }

  async job(id: string) {
    const sql =
      "SELECT jobs.* FROM jobs JOIN sources ON sources.id = source_id WHERE slug = $1 AND job_id = $2";
    return (await this.rig.pool.query(sql, [this.slug, id])).rows[0];
  }

  forwardsOf(jobId: string) {
    return this.rig.app.received.filter(
      ({ json }) => json.data.jobId === jobId && json.data.source === this.slug,
    );
  }

  async expectAccepted(answer, bytes: Buffer | string) {
    expect(answer).toMatchObject({ status: 200, verdict: "accepted" });
    expect((await this.delivery(answer.deliveryId)).body.equals(Buffer.from(bytes))).toBe(true);
  }
}
