/** What the demo's imaginary studio asks of its providers. */
import type { Ending, MediaKind, SimulatedJob } from "@/lib/simulators/types";
import type { Slug } from "./stage";

interface Product {
  slug: Slug;
  kind: string;
  model: string;
  media: MediaKind;
  costUsd: number;
  share: number;
  /** How often it ends in each way other than completed. */
  endings: Partial<Record<Ending, number>>;
}

function product(
  slug: Slug,
  kind: string,
  model: string,
  media: MediaKind,
  costUsd: number,
  share: number,
  endings: Product["endings"],
): Product {
  return { slug, kind, model, media, costUsd, share, endings };
}

const PRODUCTS = [
  product("sume", "job", "gpt-image-2", "image", 0.06, 20, { failed: 0.04, canceled: 0.01 }),
  product("sume", "job", "seedance-2", "video", 0.9, 10, { failed: 0.1, canceled: 0.03 }),
  product("sume", "job", "music-1", "audio", 0.12, 4, { failed: 0.03 }),
  product("sume", "run", "product-teaser", "video", 1.6, 5, { failed: 0.07, degraded: 0.15 }),
  product("openrouter", "video", "google/veo-3.1", "video", 2.4, 10, {
    failed: 0.08,
    expired: 0.04,
    canceled: 0.02,
  }),
  product("openrouter", "video", "alibaba/wan-2.6", "video", 0.45, 10, { failed: 0.14, expired: 0.03 }),
  product("openrouter", "batch", "openai/gpt-5-mini", "image", 3.1, 1, { expired: 0.1 }),
  product("replicate", "prediction", "black-forest-labs/flux-schnell", "image", 0, 12, {
    failed: 0.03,
    canceled: 0.02,
  }),
  product("replicate", "prediction", "meta/musicgen", "audio", 0, 3, { failed: 0.06, expired: 0.03 }),
  product("fal", "request", "fal-ai/flux/dev", "image", 0, 9, { failed: 0.05, degraded: 0.03 }),
  product("openai", "response", "gpt-5", "image", 0, 6, { failed: 0.02, degraded: 0.08 }),
  product("openai", "batch", "gpt-5-mini", "image", 0, 2, { failed: 0.05, expired: 0.05 }),
  product("render-farm", "job", "render-farm/upscale", "image", 0.02, 6, { failed: 0.02 }),
];

const PROMPTS = [
  "Sunset over rolling hills, flat illustration",
  "A quiet valley at dawn, soft gradients",
  "Travel poster of a mountain range",
  "Dusk over the dunes, slow camera drift",
  "Calm opening theme for a hiking vlog",
];

/** Repeats make an error more common. */
const ERRORS = [
  "The prompt was refused by the content policy.",
  "The prompt was refused by the content policy.",
  "The prompt was refused by the content policy.",
  "The input image could not be downloaded (403).",
  "The input image could not be downloaded (403).",
  "The upstream model is overloaded. Try again later.",
  "Duration must be between 4 and 12 seconds.",
];

const LOTTERY = PRODUCTS.flatMap((each) => Array<Product>(each.share).fill(each));

export const chance = (probability: number) => Math.random() < probability;
export const between = (low: number, high: number) => low + Math.random() * (high - low);

function pick<Item>(items: Item[]): Item {
  return items[Math.floor(Math.random() * items.length)] as Item;
}

interface Order {
  slug: Slug;
  fields: Pick<SimulatedJob, "kind" | "model" | "media" | "prompt" | "error" | "costUsd" | "hasPoster">;
  ending: Ending;
}

export function nextOrder(): Order {
  const { slug, kind, model, media, costUsd, endings } = pick(LOTTERY);
  const [ending = "completed"] = Object.entries(endings).find(([, rate]) => chance(rate)) ?? [];
  const cost = Number((costUsd * pick([0.5, 1, 1, 1.5])).toFixed(2));
  return {
    slug,
    ending: ending as Ending,
    fields: {
      kind,
      model,
      media,
      prompt: pick(PROMPTS),
      error: pick(ERRORS),
      costUsd: cost,
      hasPoster: media === "video",
    },
  };
}
