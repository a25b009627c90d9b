/** Every way that a delivery is rejected or goes unrecognized. */
import { gzipSync } from "node:zlib";
import { addMinutes } from "date-fns/addMinutes";
import { subMinutes } from "date-fns/subMinutes";
import { subSeconds } from "date-fns/subSeconds";
import { MAX_BODY_BYTES, OVERSIZE_KEPT_BYTES } from "@/lib/ingest/limits";
import { receive } from "@/lib/ingest/receive";
import type { SignOptions } from "@/lib/simulators/simulator";
import type { SignedRequest } from "@/lib/simulators/types";
import { updateSource } from "@/lib/sources/update";
import { arrive, type Slug, type Stage, UNFINISHED_SLUG } from "./stage";

const STAGING_JOBS = 37;

function webhookOf({ simulators }: Stage, slug: Slug, at: Date, options?: SignOptions): SignedRequest {
  const simulator = simulators[slug];
  return simulator.webhook(
    simulator.createJob({ ending: "completed", createdAt: subSeconds(at, 8), finishedAt: at }),
    { at, ...options },
  );
}

type Mishap = (at: Date) => Promise<void>;

/** Those that need no change to a source, and so can also happen while the user watches. */
export function strayMishaps(stage: Stage): Mishap[] {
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

export async function writeMishaps(stage: Stage): Promise<void> {
  const { sume, replicate, fal } = stage.simulators;
  const ago = (minutes: number) => subMinutes(new Date(), minutes);
  const happen = (slug: Slug, minutes: number, options?: SignOptions) =>
    arrive(slug, webhookOf(stage, slug, ago(minutes), options), ago(minutes));

  for (const [index, mishap] of strayMishaps(stage).entries()) await mishap(ago(12 + index ** 2 * 30));
  await oversize(stage, ago(310));
  await Promise.all(
    Array.from({ length: STAGING_JOBS }, (_, index) => happen(UNFINISHED_SLUG, 3 + index * 4)),
  );

  const retired = sume.newSecret();
  await updateSource("sume", { secrets: [sume.secret, retired] });
  await updateSource("sume", { secrets: [sume.secret] });
  await happen("sume", 200, { secret: retired });

  // The next two have since been mended, so their deliveries can be recovered with one click.
  const formerSecret = replicate.secret;
  replicate.secret = replicate.newSecret();
  for (const minutes of [58, 51, 47, 39, 33]) await happen("replicate", minutes);
  await updateSource("replicate", { secrets: [formerSecret, replicate.secret] });

  await updateSource("fal", { settings: { keysUrl: `${fal.url}/moved` } });
  await happen("fal", 440);
  await updateSource("fal", { settings: fal.sourceInput().settings });
}
