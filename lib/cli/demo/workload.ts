/** What the demo's imaginary studio asks of its providers, and for whom. */
import { subMilliseconds } from "date-fns/subMilliseconds";
import type { Cause, Ending, MediaKind, SimulatedJob } from "@/lib/simulators/types";
import type { Slug } from "./stage";

interface Product {
  slug: Slug;
  kind: string;
  media: MediaKind;
  /** What the provider reports, where it reports a cost. */
  usd?: number;
  /** From submission to the end. All but a batch end before they are overdue. */
  seconds: number;
  /** Of all jobs, in hundredths. */
  share: number;
  /** How often it ends in each way other than completed. */
  endings: Partial<Record<Ending, number>>;
}

const SUME = { slug: "sume", kind: "job" } as const;
const OPENROUTER = { slug: "openrouter", kind: "video", media: "video" } as const;
const REPLICATE = { slug: "replicate", kind: "prediction" } as const;

const PRODUCTS = {
  "gpt-image-2": {
    ...SUME,
    media: "image",
    usd: 0.06,
    seconds: 12,
    share: 18,
    endings: { failed: 0.04, canceled: 0.01 },
  },
  "seedance-2": {
    ...SUME,
    media: "video",
    usd: 0.9,
    seconds: 35,
    share: 11,
    endings: { failed: 0.07, canceled: 0.03 },
  },
  "music-1": { ...SUME, media: "audio", usd: 0.12, seconds: 18, share: 4, endings: { failed: 0.03 } },
  "product-teaser": {
    ...SUME,
    kind: "run",
    media: "video",
    usd: 1.6,
    seconds: 42,
    share: 5,
    endings: { failed: 0.07, degraded: 0.15 },
  },
  "google/veo-3.1": {
    ...OPENROUTER,
    usd: 2.4,
    seconds: 40,
    share: 10,
    endings: { failed: 0.06, expired: 0.02, canceled: 0.02 },
  },
  "alibaba/wan-2.6": {
    ...OPENROUTER,
    usd: 0.45,
    seconds: 28,
    share: 13,
    endings: { failed: 0.08, expired: 0.02 },
  },
  "openai/gpt-5-mini": {
    ...OPENROUTER,
    kind: "batch",
    usd: 3.1,
    seconds: 2400,
    share: 1,
    endings: { expired: 0.1 },
  },
  "black-forest-labs/flux-schnell": {
    ...REPLICATE,
    media: "image",
    seconds: 5,
    share: 12,
    endings: { failed: 0.03, canceled: 0.02 },
  },
  "meta/musicgen": {
    ...REPLICATE,
    media: "audio",
    seconds: 25,
    share: 3,
    endings: { failed: 0.06, expired: 0.03 },
  },
  "fal-ai/flux/dev": {
    slug: "fal",
    kind: "request",
    media: "image",
    seconds: 6,
    share: 9,
    endings: { failed: 0.05, degraded: 0.03 },
  },
  "gpt-5": {
    slug: "openai",
    kind: "response",
    media: "image",
    seconds: 20,
    share: 6,
    endings: { failed: 0.02, degraded: 0.08 },
  },
  "gpt-5-mini": {
    slug: "openai",
    kind: "batch",
    media: "image",
    seconds: 3000,
    share: 2,
    endings: { failed: 0.05, expired: 0.05 },
  },
  "render-farm/upscale": {
    slug: "render-farm",
    kind: "job",
    media: "image",
    usd: 0.02,
    seconds: 9,
    share: 6,
    endings: { failed: 0.02 },
  },
} satisfies Record<string, Product>;

export type Model = keyof typeof PRODUCTS;

/** For as long as the demo runs, one model is down, and another's jobs wait long in its queue. */
const FAILING_MODEL: Model = "alibaba/wan-2.6";
const SLOW_MODEL: Model = "black-forest-labs/flux-schnell";

/** Invented, like the costs. `meta/musicgen` is left for the user to price. */
export const PRICES = [
  { model: "black-forest-labs/flux-schnell", usd: 0.003, per: "output" },
  { model: "fal-ai/flux/dev", usd: 0.025, per: "output" },
  { model: "gpt-5", usd: 0.04, per: "job" },
  { model: "gpt-5-mini", usd: 1.2, per: "job" },
] as const satisfies { model: Model; usd: number; per: string }[];

/** Invented companies, each with its share of the jobs and what it has pictured. */
const CUSTOMERS = {
  acme: {
    share: 6,
    subjects: ["A red kite over the dunes", "A tent on a ridge", "A trail through pine forest"],
  },
  "fernway-travel": { share: 5, subjects: ["A mountain range", "A night train crossing a valley"] },
  "tidewater-tea": { share: 3, subjects: ["Terraced tea fields", "Mist over rolling hills"] },
  "copperleaf-homes": { share: 3, subjects: ["A cabin by a lake", "A hillside village"] },
  "juniper-cycles": { share: 2, subjects: ["A winding mountain pass", "A gravel road through vineyards"] },
  "moonrise-games": { share: 1, subjects: ["A desert planet", "A ruined tower on a cliff"] },
};

const LIGHT = ["at dawn", "at sunset", "under a full moon", "in autumn light"];
const STYLES: Record<MediaKind, string[]> = {
  image: ["flat illustration", "travel poster", "soft gradients"],
  video: ["slow camera drift", "aerial shot", "time-lapse"],
  audio: ["as a calm opening theme", "as a plucked jingle"],
};

const CAUSES: Partial<Record<Cause, number>> = {
  content_policy: 6,
  invalid_input: 4,
  provider_error: 3,
  timeout: 2,
  rate_limited: 1,
};

const FIRST_ORDER_NUMBER = 4100;
let orderCount = 0;

export const chance = (probability: number) => Math.random() < probability;
export const between = (low: number, high: number) => low + Math.random() * (high - low);

function pick<Item>(items: Item[]): Item {
  return items[Math.floor(Math.random() * items.length)] as Item;
}

/** Each key as often as its share. */
function lottery<Key extends string>(table: Partial<Record<Key, number | { share: number }>>): Key[] {
  return Object.entries<number | { share: number } | undefined>(table).flatMap(([key, entry]) =>
    Array<Key>(typeof entry === "number" ? entry : (entry?.share ?? 0)).fill(key as Key),
  );
}

const MODEL_DRAWS = lottery<Model>(PRODUCTS);
const CUSTOMER_DRAWS = lottery<keyof typeof CUSTOMERS>(CUSTOMERS);
const CAUSE_DRAWS = lottery<Cause>(CAUSES);

/** A batch would still be running when the user leaves. */
export const PRESENT_MIX = MODEL_DRAWS.filter((model) => PRODUCTS[model].kind !== "batch");

export interface Order {
  slug: Slug;
  fields: Partial<SimulatedJob>;
  ending: Ending;
  seconds: number;
}

export function nextOrder(model = pick(MODEL_DRAWS)): Order {
  const { slug, kind, media, usd = 0, seconds, endings }: Product = PRODUCTS[model];
  const [ending = "completed"] = Object.entries(endings).find(([, rate]) => chance(rate)) ?? [];
  const customer = pick(CUSTOMER_DRAWS);
  const labels = { customer, order: `order-${FIRST_ORDER_NUMBER + orderCount++}` };
  return {
    slug,
    ending: ending as Ending,
    seconds: seconds * between(0.7, 1.3),
    fields: {
      kind,
      model,
      media,
      // fal's webhooks do not name the model.
      query: slug === "fal" ? { ...labels, model } : labels,
      prompt: `${pick(CUSTOMERS[customer].subjects)} ${pick(LIGHT)}, ${pick(STYLES[media])}`,
      queuedSeconds: seconds * between(0.05, 0.3),
      cause: pick(CAUSE_DRAWS),
      costUsd: Number((usd * pick([0.5, 1, 1, 1.5])).toFixed(2)),
      hasPoster: media === "video",
    },
  };
}

export function inOutage(order: Order): Order {
  return { ...order, ending: "failed", fields: { ...order.fields, cause: "provider_error" } };
}

/** An order as it goes now, with today's trouble. */
export function presentOrder(model = pick(PRESENT_MIX)): Order {
  const order = nextOrder(model);
  if (model === FAILING_MODEL) return inOutage(order);
  if (model !== SLOW_MODEL) return order;
  const wait = 3 * PRODUCTS[model].seconds;
  const queuedSeconds = wait + (order.fields.queuedSeconds ?? 0);
  return { ...order, seconds: order.seconds + wait, fields: { ...order.fields, queuedSeconds } };
}

export const submittedFor = ({ seconds }: Order, end: Date) => subMilliseconds(end, seconds * 1000);

/** The fields of an ordinary job of this model that completed at that time. */
export function completedAt(model: Model, at: Date): Partial<SimulatedJob> {
  const order = nextOrder(model);
  return { ...order.fields, createdAt: submittedFor(order, at), ending: "completed", finishedAt: at };
}
