import type { IncomingHttpHeaders } from "node:http";

export type Ending = "completed" | "failed" | "canceled" | "expired" | "degraded";
export type Cause =
  "content_policy" | "invalid_input" | "rate_limited" | "billing" | "timeout" | "provider_error";
export type MediaKind = "image" | "video" | "audio";

export interface SimulatedJob {
  id: string;
  kind: string;
  model: string;
  prompt: string;
  media: MediaKind;
  /** What its image or poster shows, as `drawPicture` names it. Unless given, it has a picture of its own. */
  picture?: string;
  /** Null for a job that was submitted without one. */
  webhookUrl: string | null;
  /** Added to the webhook URL, as by an app that labels its jobs. */
  query?: Record<string, string>;
  createdAt: Date;
  /** How long it waits before the model starts on it. No time, unless given. */
  queuedSeconds?: number;
  /** Null while it runs. A provider that lacks an ending uses its nearest one. */
  ending: Ending | null;
  finishedAt: Date | null;
  /** Why it fails, which each provider says with its own code. It also chooses `error`, unless that is given. */
  cause?: Cause;
  error: string;
  costUsd: number;
  /** Sume and OpenRouter: false while the cost has not settled. */
  costFinal: boolean;
  /** Sume: the job has no `usage_summary` yet. */
  usageMissing?: boolean;
  /** Batches. Unless given, one of nine requests fails in a degraded batch and none in another. */
  requests?: { completed: number; failed: number };
  /** fal: the status that a failed job's model answered with, 422 unless given, and fal's name for the failure. */
  modelFailure?: { status: number; errorType?: string };
  /** Replicate and fal: the provider has deleted the result. */
  resultRemoved?: boolean;
  /** OpenRouter: when the video's link was signed afresh. */
  linkRenewedAt?: Date;
  /** Sume: a video comes with a poster, which is listed first. */
  hasPoster?: boolean;
  /** Sume runs: the webhook leaves the receipt out. */
  overflow: boolean;
}

export interface SignedRequest {
  headers: Record<string, string>;
  body: Buffer;
}

export interface Signing {
  secret: string;
  /** As it goes into the header. */
  timestamp: string;
  messageId: string;
  /** fal: the customer that the event is for. */
  userId: string;
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  json?: unknown;
  bytes?: Buffer;
}

/** What a dialect can see of its simulator. */
export interface World {
  url: string;
  secret: string;
  userId: string;
  showsWebhookUrls: boolean;
  jobs: ReadonlyMap<string, SimulatedJob>;
  /** A link that needs no key. */
  mediaUrl(job: SimulatedJob): string;
  /** Sends the job's webhook again, after the current call is answered. */
  redeliver(job: SimulatedJob): void;
}

export interface RouteCall {
  world: World;
  url: URL;
  headers: IncomingHttpHeaders;
}

export type Route = { method?: "POST"; needsKey?: false } & (
  | { path: RegExp; reply(call: RouteCall): Reply }
  /** The pattern's group is a job's id. An unknown id, or a job of another kind, gets a 404. */
  | { jobPath: RegExp; kind?: string; reply(job: SimulatedJob, call: RouteCall): Reply }
);

/** One vendor's behaviour, written from its documents and sharing no code with the providers that it checks. */
export interface Dialect {
  defaults: Pick<SimulatedJob, "kind" | "model" | "media">;
  /** The provider's own message for a cause, where it is known. */
  messages?: Partial<Record<Cause, string>>;
  /** Null for a sender with no API. */
  api: { keyPrefix: string; scheme: string; errorBody(status: number, message: string): unknown } | null;
  newId(kind: string): string;
  newSecret(): string;
  /** Where there is no shared secret: the source settings that take its place. */
  settings?(world: World): Record<string, unknown>;
  sign(body: Buffer, signing: Signing): Record<string, string>;
  /** The webhook's body for the job as it stands. */
  webhookBody(job: SimulatedJob, world: World): unknown;
  /** Headers that the signature does not cover. */
  extraHeaders?(job: SimulatedJob): Record<string, string>;
  routes: Route[];
}
