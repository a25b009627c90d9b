/** Every way that a delivery is rejected or goes unrecognized. Only the unfinished source still needs attention. */
import { gzipSync } from "node:zlib";
import { addMinutes } from "date-fns/addMinutes";
import { subMinutes } from "date-fns/subMinutes";
import { subSeconds } from "date-fns/subSeconds";
import { reviewAlerts } from "@/lib/alerts/review";
import { db } from "@/lib/db/client";
import { recoverDelivery } from "@/lib/deliveries/recovery/recover-one";
import { MAX_BODY_BYTES, OVERSIZE_KEPT_BYTES } from "@/lib/ingest/limits";
import { receive } from "@/lib/ingest/receive";
import type { SignOptions } from "@/lib/simulators/simulator";
import type { SignedRequest } from "@/lib/simulators/types";
import { updateSource } from "@/lib/sources/update";
import { deliverAt } from "./history";
import { arrive, createJob, type Slug, type Stage, UNFINISHED_SLUG } from "./stage";
import { completedAt, type Model } from "./workload";

const STAGING_JOBS = 12;
/** After a day, a rejection no longer needs attention. */
const LONG_AGO_MINUTES = 26 * 60;

const ago = (minutes: number) => subMinutes(new Date(), minutes);

function webhookOf({ simulators }: Stage, slug: Slug, at: Date, options?: SignOptions): SignedRequest {
  const simulator = simulators[slug];
  return simulator.webhook(
    simulator.createJob({ ending: "completed", createdAt: subSeconds(at, 8), finishedAt: at }),
    { at, ...options },
  );
}

type Mishap = (at: Date) => Promise<void>;

/** Those that need no change to a source. */
function strayMishaps(stage: Stage): Mishap[] {
  const { sume, openrouter, openai } = stage.simulators;
  const missigned = (slug: Slug, options: (at: Date) => SignOptions) => (at: Date) =>
    arrive(slug, webhookOf(stage, slug, at, options(at)), at);
  const misaddressed = (slug: Slug, sentTo: string) => (at: Date) =>
    arrive(sentTo, webhookOf(stage, slug, at), at);
  const altered =
    (slug: Slug, alter: (request: SignedRequest, at: Date) => Partial<SignedRequest>) => (at: Date) => {
      const request = webhookOf(stage, slug, at);
      return arrive(slug, { ...request, ...alter(request, at) }, at);
    };
  const unreadable = (text: string) => (at: Date) => arrive("openai", openai.sign(text, { at }), at);

  return [
    misaddressed("sume", "openrouter"),
    misaddressed("openrouter", "openroutr"),
    misaddressed("openai", "replicate"),
    missigned("openai", (at) => ({ at: subMinutes(at, 12) })),
    missigned("render-farm", (at) => ({ at: addMinutes(at, 60) })),
    missigned("render-farm", (at) => ({ timestamp: String(at.getTime()) })),
    missigned("render-farm", (at) => ({ timestamp: at.toISOString() })),
    missigned("fal", () => ({ userId: "user_of_another_team" })),
    missigned("openrouter", () => ({ secret: openrouter.newSecret() })),
    altered("openrouter", () => ({ headers: { "content-type": "application/json" } })),
    altered("sume", ({ body }) => ({
      body: Buffer.from(JSON.stringify(JSON.parse(body.toString()), null, 2)),
    })),
    altered("replicate", ({ body }) => ({ body: Buffer.from(`${body}\n`) })),
    altered("openai", ({ headers, body }) => ({
      headers: { ...headers, "content-encoding": "gzip" },
      body: gzipSync(body),
    })),
    altered("sume", ({ headers }) => ({ headers: { ...headers, "x-sume-webhook-signature": "v1=3f9a" } })),
    altered("render-farm", ({ headers }) => ({
      headers: { ...headers, "webhook-signature": `v1a,${"Q".repeat(86)}==` },
    })),
    altered("openrouter", ({ body }, at) => {
      // Sume's signing is OpenRouter's with a dot for the comma.
      const { headers } = sume.sign(body, { at, secret: openrouter.secret });
      const signature = `t=${headers["x-sume-webhook-timestamp"]},${headers["x-sume-webhook-signature"]?.replace("sume-", "")}`;
      return { headers: { "content-type": "application/json", "x-openrouter-signature": signature } };
    }),
    unreadable('{"object":"event","type":"realtime.call.incoming","data":{"call_id":"rtc_demo"}}'),
    unreadable('{"object":"event","type":"response.completed","data":{}}'),
    unreadable("ping"),
  ];
}

async function oversize(stage: Stage, at: Date): Promise<void> {
  const { replicate } = stage.simulators;
  const prompt = `data:image/png;base64,${"iVBORw0K".repeat(OVERSIZE_KEPT_BYTES / 8)}`;
  const { headers, body } = replicate.webhook(
    replicate.createJob({ ending: "completed", finishedAt: at, prompt }),
    { at },
  );
  // Landfall refuses it on its stated length, and reads no more than these first bytes.
  const incoming = {
    whole: async () => body,
    chunks: () => new Blob([new Uint8Array(body)]).stream().values(),
  };
  await receive(
    "replicate",
    { ...headers, "content-length": String(MAX_BODY_BYTES + 2_345_678) },
    incoming,
    at,
  );
}

function deliverCompleted(stage: Stage, slug: Slug, model: Model, at: Date): Promise<void> {
  return deliverAt(stage, slug, createJob(stage, slug, completedAt(model, at)), at);
}

/**
 * A few hours ago Replicate's secret changed, which raised an alert. The new one was entered, and the rejected
 * deliveries were recovered. It comes before the history, whose later webhooks would keep the alert from starting.
 */
export async function writeMendedSecret(stage: Stage): Promise<void> {
  const { replicate } = stage.simulators;
  replicate.secret = replicate.newSecret();
  for (const minutes of [265, 261, 258, 252, 249])
    await deliverCompleted(stage, "replicate", "black-forest-labs/flux-schnell", ago(minutes));
  await reviewAlerts(ago(248).getTime());

  const recoveredAt = ago(236);
  await updateSource("replicate", { secrets: [replicate.secret] });
  for (const { id } of await db().delivery.findMany({ where: { verdict: "rejected" } }))
    await recoverDelivery(id);
  await db().delivery.updateMany({ where: { recoveredAt: { not: null } }, data: { recoveredAt } });
  await reviewAlerts(recoveredAt.getTime());
}

export async function writeMishaps(stage: Stage): Promise<void> {
  const { sume, fal } = stage.simulators;
  const longAgo = (minutes: number) => ago(LONG_AGO_MINUTES + minutes);
  const happen = (slug: Slug, at: Date, options?: SignOptions) =>
    arrive(slug, webhookOf(stage, slug, at, options), at);

  for (const [index, mishap] of strayMishaps(stage).entries()) await mishap(longAgo(index ** 2 * 50));
  await oversize(stage, longAgo(310));

  const retired = sume.newSecret();
  await updateSource("sume", { secrets: [sume.secret, retired] });
  await updateSource("sume", { secrets: [sume.secret] });
  await happen("sume", longAgo(200), { secret: retired });

  // This has since been mended, so its delivery can be recovered with one click.
  await updateSource("fal", { settings: { keysUrl: `${fal.url}/moved` } });
  await happen("fal", longAgo(440));
  await updateSource("fal", { settings: fal.sourceInput().settings });

  for (let index = STAGING_JOBS; index > 0; index--)
    await deliverCompleted(stage, UNFINISHED_SLUG, "gpt-image-2", ago(index * 7 - 4));
}
