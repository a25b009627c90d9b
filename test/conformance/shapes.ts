import type { ProviderName } from "@/lib/providers/registry";

/** Where a provider's bodies keep each field, as dotted paths. A field that it lacks is left out. */
export interface Shape {
  id: string;
  name: string;
  result: string;
  time?: string;
  error?: string;
  model?: string;
  cost?: string;
  url?: string;
  /** What stands between two signatures in its header. */
  signatureSeparator?: string;
  sendsProgress?: boolean;
  /** Every ending of a job has the same dedupe key. */
  oneKeyPerJob?: boolean;
}

export const SHAPES: Record<ProviderName, Shape> = {
  sume: {
    id: "job_id",
    name: "event",
    result: "payload",
    time: "created_at",
    error: "error.message",
    model: "model",
    url: "payload.artifacts.0.url",
    signatureSeparator: " , ",
    oneKeyPerJob: true,
  },
  openrouter: {
    id: "data.id",
    name: "type",
    result: "data.urls",
    time: "created_at",
    error: "data.error",
    model: "data.model",
    cost: "data.usage.cost",
    url: "data.urls.0",
    signatureSeparator: ", ",
  },
  replicate: {
    id: "id",
    name: "status",
    result: "output",
    time: "completed_at",
    error: "error",
    model: "model",
    url: "output.0",
    signatureSeparator: "  ",
    sendsProgress: true,
  },
  fal: { id: "request_id", name: "status", result: "payload", error: "error", url: "payload.images.0.url" },
  openai: { id: "data.id", name: "type", result: "object", time: "created_at", signatureSeparator: " " },
  standard: {
    id: "data.id",
    name: "type",
    result: "data.outputs",
    time: "timestamp",
    error: "data.error",
    model: "data.model",
    cost: "data.cost_usd",
    url: "data.outputs.0",
    signatureSeparator: " ",
    sendsProgress: true,
  },
};
