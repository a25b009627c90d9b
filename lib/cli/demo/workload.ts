/** What the demo's imaginary studio asks of its providers, and for whom. */
import { subMilliseconds } from "date-fns/subMilliseconds";
import type { Light, Scene } from "@/lib/simulators/picture";
import type { Cause, Ending, MediaKind, SimulatedJob } from "@/lib/simulators/types";
import type { Slug } from "./stage";

interface Product {
  slug: Slug;
  kind: string;
  media: MediaKind;
  /** What the provider reports, where it reports a cost. */
  usd?: number;
  /** From submission to the end. */
  seconds: number;
  /** Of all jobs, in hundredths. */
  share: number;
  /** How often it ends in each way other than completed. */
  endings: Partial<Record<Ending, number>>;
}

const SUME = { slug: "sume", kind: "job" } as const;
const OPENROUTER = { slug: "openrouter", kind: "video", media: "video" } as const;
const REPLICATE = { slug: "replicate", kind: "prediction" } as const;
const OPENAI = { slug: "openai", media: "image" } as const;

const PRODUCTS = {
  "gpt-image-2": { ...SUME, media: "image", usd: 0.06, seconds: 12, share: 22, endings: { failed: 0.01 } },
  "seedance-2": {
    ...SUME,
    media: "video",
    usd: 0.9,
    seconds: 35,
    share: 13,
    endings: { failed: 0.02, canceled: 0.02 },
  },
  "music-1": { ...SUME, media: "audio", usd: 0.12, seconds: 18, share: 2, endings: { failed: 0.01 } },
  "product-teaser": {
    ...SUME,
    kind: "run",
    media: "video",
    usd: 1.6,
    seconds: 42,
    share: 4,
    endings: { failed: 0.02, degraded: 0.03 },
  },
  "google/veo-3.1": {
    ...OPENROUTER,
    usd: 2.4,
    seconds: 40,
    share: 6,
    endings: { failed: 0.02, expired: 0.005, canceled: 0.01 },
  },
  "openai/gpt-5-mini": { ...OPENROUTER, kind: "batch", usd: 3.1, seconds: 2400, share: 1, endings: {} },
  "black-forest-labs/flux-schnell": {
    ...REPLICATE,
    media: "image",
    seconds: 5,
    share: 19,
    endings: { failed: 0.01, canceled: 0.005 },
  },
  "minimax/video-01": { ...REPLICATE, media: "video", seconds: 28, share: 6, endings: { failed: 0.02 } },
  "meta/musicgen": { ...REPLICATE, media: "audio", seconds: 25, share: 2, endings: { failed: 0.02 } },
  "fal-ai/flux/dev": {
    slug: "fal",
    kind: "request",
    media: "image",
    seconds: 6,
    share: 14,
    endings: { failed: 0.01 },
  },
  "gpt-5": { ...OPENAI, kind: "response", seconds: 20, share: 2, endings: { failed: 0.01, degraded: 0.03 } },
  "gpt-5-mini": { ...OPENAI, kind: "batch", seconds: 3000, share: 1, endings: { expired: 0.02 } },
  "render-farm/upscale": {
    slug: "render-farm",
    kind: "job",
    media: "image",
    usd: 0.02,
    seconds: 9,
    share: 8,
    endings: { failed: 0.005 },
  },
} satisfies Record<string, Product>;

export type Model = keyof typeof PRODUCTS;

/** For as long as the demo runs, one model is down, and another's jobs wait long in its queue. */
export const FAILING_MODEL: Model = "minimax/video-01";
export const SLOW_MODEL: Model = "black-forest-labs/flux-schnell";

/** Invented, like the costs. `meta/musicgen` is left for the user to price. */
export const PRICES = [
  { model: "black-forest-labs/flux-schnell", usd: 0.003, per: "output" },
  { model: "minimax/video-01", usd: 0.5, per: "output" },
  { model: "fal-ai/flux/dev", usd: 0.025, per: "output" },
  { model: "gpt-5", usd: 0.04, per: "job" },
  { model: "gpt-5-mini", usd: 1.2, per: "job" },
] as const satisfies { model: Model; usd: number; per: string }[];

/** Invented companies, each with its share of the jobs and what it has pictured. */
const CUSTOMERS = {
  acme: {
    share: 6,
    subjects: {
      kite: "A red kite over the dunes",
      tent: "A tent on a ridge",
      forest: "Ridges of pine forest",
    },
  },
  "fernway-travel": {
    share: 5,
    subjects: {
      balloons: "Hot-air balloons over a valley",
      sailboat: "A sailboat on a calm sea",
      skyline: "A city skyline",
    },
  },
  "tidewater-tea": {
    share: 3,
    subjects: { hills: "Terraced tea fields", sailboat: "A tea clipper leaving port" },
  },
  "copperleaf-homes": { share: 3, subjects: { cabin: "A cabin by a lake", village: "A hillside village" } },
  "juniper-cycles": {
    share: 2,
    subjects: { peaks: "A high mountain pass", hills: "Rolling vineyard country" },
  },
  "moonrise-games": { share: 1, subjects: { planet: "A ringed planet over a desert" } },
} satisfies Record<string, { share: number; subjects: Partial<Record<Scene, string>> }>;

const LIGHTS: Record<Light, string> = {
  dawn: "at dawn",
  noon: "on a summer day",
  autumn: "in autumn light",
  mist: "in morning mist",
  storm: "after a storm",
  sunset: "at sunset",
  dusk: "at dusk",
  night: "under a full moon",
};
/** Of each scene in each light. */
const TAKES = [1, 2];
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
const UNTROUBLED_DRAWS = MODEL_DRAWS.filter(
  (model) => PRODUCTS[model].kind !== "batch" && model !== FAILING_MODEL && model !== SLOW_MODEL,
);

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
  const [scene, subject] = pick(Object.entries(CUSTOMERS[customer].subjects));
  const [light, lightWords] = pick(Object.entries(LIGHTS));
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
      prompt: `${subject} ${lightWords}, ${pick(STYLES[media])}`,
      picture: `${scene}-${light}-${pick(TAKES)}`,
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
export function presentOrder(model = pick(UNTROUBLED_DRAWS)): Order {
  const order = nextOrder(model);
  if (model === FAILING_MODEL) return inOutage(order);
  if (model !== SLOW_MODEL) return order;
  const wait = 3 * PRODUCTS[model].seconds;
  const queuedSeconds = wait + (order.fields.queuedSeconds ?? 0);
  return {
    ...order,
    ending: "completed",
    seconds: order.seconds + wait,
    fields: { ...order.fields, queuedSeconds },
  };
}

export const submittedFor = ({ seconds }: Order, end: Date) => subMilliseconds(end, seconds * 1000);

/** The fields of an ordinary job of this model that completed at that time. */
export function completedAt(model: Model, at: Date): Partial<SimulatedJob> {
  const order = nextOrder(model);
  return { ...order.fields, createdAt: submittedFor(order, at), ending: "completed", finishedAt: at };
}
