import { fal } from "./fal";
import { openai } from "./openai";
import { openrouter } from "./openrouter";
import { replicate } from "./replicate";
import { standard } from "./standard";
import { sume } from "./sume";
import type { Provider } from "./types";

export const providers = {
  sume,
  openrouter,
  replicate,
  fal,
  openai,
  standard,
} satisfies Record<string, Provider>;

export type ProviderName = keyof typeof providers;

export const PROVIDER_NAMES = Object.keys(providers) as [ProviderName, ...ProviderName[]];

/** Sources that exist from the first start, and that the environment can configure. */
export const BUILT_IN_SOURCES: readonly {
  slug: string;
  provider: ProviderName;
  environmentPrefix: string;
}[] = [
  { slug: "sume", provider: "sume", environmentPrefix: "SUME" },
  { slug: "openrouter", provider: "openrouter", environmentPrefix: "OPENROUTER" },
];
