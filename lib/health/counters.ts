import { db } from "@/lib/db/client";

/** A model's name can come from a URL, so only this many at each source get a label of their own. */
export const LABELS_PER_SOURCE = 50;
export const OTHER_MODELS = "(other)";
/** A label that has been unused for so long makes room for another. */
export const LABEL_IDLE_DAYS = 30;

/** Powers of two, since only those fall between the steps that durations are counted in. */
export const DURATION_BOUNDS = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 16_384, 65_536];

type CounterName =
  "completed" | "failed" | "canceled" | "cost_usd" | "timed" | "seconds" | `within_${number}`;

export interface ModelCounters {
  source: string;
  model: string;
  /** One that is absent is zero. */
  counters: Partial<Record<CounterName, number>>;
}

export function readCounters(): Promise<ModelCounters[]> {
  return db().$queryRaw`
    SELECT slug AS source, model, json_object_agg(counter.name, peak) AS counters
    FROM model_counters AS counter JOIN live_sources AS source ON source.id = source_id GROUP BY 1, 2 ORDER BY 1, 2`;
}

/** Gives other figures the labels that the counters have. A model has none until one of its jobs has ended. */
export function labeller(models: ModelCounters[]): (source: string, model: string) => string {
  const labelled = new Set(models.map(({ source, model }) => `${source}/${model}`));
  return (source, model) => (model === "" || labelled.has(`${source}/${model}`) ? model : OTHER_MODELS);
}
