import { settings, webhookUrl } from "@/lib/common/settings";
import { db } from "@/lib/db/client";
import { receive } from "@/lib/ingest/receive";
import { type ProviderName, providers } from "@/lib/providers/registry";
import { Simulator } from "@/lib/simulators/simulator";
import type { SignedRequest, SimulatedJob } from "@/lib/simulators/types";
import { createSource } from "@/lib/sources/create";
import { isBuiltIn } from "@/lib/sources/source";
import { updateSource } from "@/lib/sources/update";

const SOURCES = {
  sume: "sume",
  openrouter: "openrouter",
  replicate: "replicate",
  fal: "fal",
  openai: "openai",
  "render-farm": "standard",
  "sume-staging": "sume",
} satisfies Record<string, ProviderName>;

export type Slug = keyof typeof SOURCES;
export const SLUGS = Object.keys(SOURCES) as Slug[];

/** It is left without its secret, for the user to enter. */
export const UNFINISHED_SLUG = "sume-staging";

/** The simulated world around the demo's Landfall. Its servers end with the process. */
export interface Stage {
  simulators: Record<Slug, Simulator>;
  /** Tells Landfall of these jobs and their orders through its API, as a user's app would. */
  expectJobs(slug: Slug, jobs: SimulatedJob[], options?: { late: boolean }): Promise<void>;
}

export async function setStage(token: string): Promise<Stage> {
  const simulators = {} as Stage["simulators"];
  for (const slug of SLUGS) {
    const simulator = await Simulator.start(SOURCES[slug], { webhookUrl: webhookUrl(slug) });
    simulator.showsWebhookUrls = slug === "replicate";
    simulators[slug] = simulator;
    const { provider, secrets, settings, apiUrl } = simulator.sourceInput();
    const fields = {
      settings,
      apiUrl,
      secrets: slug === UNFINISHED_SLUG ? [] : secrets,
      copyFiles: false,
    };
    if (isBuiltIn(slug)) await updateSource(slug, fields);
    else await createSource({ slug, provider, ...fields });
  }

  return {
    simulators,
    async expectJobs(source, jobs, options) {
      const expected = jobs.map(({ id, kind, model, query }) => ({
        source,
        jobId: id,
        kind,
        model,
        metadata: { customer: query?.customer, order: query?.order },
        ...options,
      }));
      const response = await fetch(`${settings().localUrl}/api/v1/jobs`, {
        method: "POST",
        headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
        body: JSON.stringify(expected),
      });
      const reply = await response.text();
      if (!response.ok) throw new Error(`POST /api/v1/jobs answered ${response.status}: ${reply}`);
    },
  };
}

/** Where the webhook URL is set once for all jobs, only `POST /jobs` can label one. */
export function createJob({ simulators }: Stage, slug: Slug, fields: Partial<SimulatedJob>): SimulatedJob {
  const simulator = simulators[slug];
  const job = simulator.createJob(fields);
  if (providers[SOURCES[slug]].guide.queryExample === null) job.webhookUrl = simulator.webhookUrl;
  return job;
}

/** Whether the provider also sends a webhook when a job starts. */
export const reportsStart = (slug: Slug) => [...providers[SOURCES[slug]].events.values()].includes("pending");

export const queryOf = ({ webhookUrl }: SimulatedJob) => webhookUrl?.split("?")[1];

/** Comes after the history, and drops the polls that it queued. */
export async function enterApiKeys({ simulators }: Stage): Promise<void> {
  await db().poll.deleteMany();
  for (const slug of SLUGS) {
    const { apiKey } = simulators[slug].sourceInput();
    if (apiKey) await updateSource(slug, { apiKey });
  }
}

/** Hands a request to Landfall as if it had arrived at that time. */
export async function arrive(
  slug: string,
  { headers, body }: SignedRequest,
  at: Date,
  query?: string,
): Promise<void> {
  const answer = await receive(slug, { ...headers, "content-length": String(body.length) }, body, at, query);
  if ("error" in answer.body) throw new Error("A simulated webhook could not be stored.");
}
