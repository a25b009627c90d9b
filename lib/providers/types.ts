import type { ZodType } from "zod";
import type {
  ErrorCategory,
  Outcome,
  OutputKind,
  UnrecognizedReason,
  VerificationReason,
} from "@/lib/common/words";

/** Request headers by lower-case name. */
export type HeaderMap = Record<string, string | undefined>;

export interface WebhookRequest {
  headers: HeaderMap;
  body: Buffer;
  /** The clock that the signature's timestamp is held against. */
  receivedAt: Date;
}

/** A source's provider-specific settings, such as an account id or a field mapping. Never secret. */
export type ProviderSettings = Record<string, unknown>;

/** What a provider needs to know of a source. */
export interface SourceConfig {
  /** Live signing secrets, trimmed and not blank. */
  secrets: readonly string[];
  settings: ProviderSettings;
  /** An origin. Null for a provider with no API. */
  apiUrl: string | null;
}

export type Verification =
  | {
      ok: true;
      /** Which of `secrets` matched; null where the provider has no shared secret. */
      secretIndex: number | null;
    }
  | { ok: false; reason: VerificationReason };

export interface Link {
  /** Absolute, and http or https. */
  url: string;
  needsKey: boolean;
}

/** One result of a job, as its row stores it. What the provider does not state is left out. */
export interface Output {
  /** Null for a result that came inline, which is known by its `sha256`. */
  url: string | null;
  kind: OutputKind;
  /** ISO time. */
  expiresAt: string | null;
  needsKey: boolean;
  role?: "side";
  contentType?: string;
  bytes?: number;
  sha256?: string;
  /** A second way to fetch the same result. */
  alternate?: Link;
}

/** An inline result comes with its bytes. */
export type ReadOutput = Output & { inline?: Buffer };

export interface JobError {
  message: string;
  /** The provider's own. */
  code?: string;
  /** Every event's error has one. A stored error lacks it until it has been filled in after the upgrade. */
  category?: ErrorCategory;
  retryable?: boolean;
}

/** The error code of a job that is degraded only because the provider had deleted its outputs when it was read. */
export const OUTPUTS_DELETED = "data_removed";

/** Every string here is already safe for Postgres: no NUL and no lone surrogate. */
export interface JobDetails {
  model: string | null;
  outputs: ReadOutput[];
  error: JobError | null;
  costUsd: number | null;
}

/** What only some providers state, or state only when polled. */
export interface JobFacts {
  prompt: string | null;
  /** The times are the job's own, never those of an event, a last change or a deadline. */
  submittedAt: Date | null;
  startedAt: Date | null;
  endedAt: Date | null;
  /** The time that the model ran, which some providers charge for. */
  computeSeconds: number | null;
}

export type StatedFacts = Partial<JobFacts & Pick<JobDetails, "error">>;

/** One fact about a job, as a provider states it in a webhook or in answer to a poll. */
export interface JobEvent extends JobDetails, JobFacts {
  jobId: string;
  /** One of the provider's `kinds`; it picks the API route for this job. */
  kind: string;
  dedupeKey: string;
  rawEvent: string;
  /** The source decides what `expired` means; `pending` is a progress event. */
  outcome: Outcome | "expired";
  occurredAt: Date | null;
  degraded: boolean;
  /** The provider left the result out of the body; it has to be fetched. */
  overflow: boolean;
}

export type Reading =
  | { ok: true; event: JobEvent }
  | { ok: false; reason: UnrecognizedReason; rawEvent: string | null; jobId: string | null };

export interface JobRef {
  jobId: string;
  /** Null when nobody said; the provider then infers it from the id. */
  kind: string | null;
  model: string | null;
}

export type PollResult =
  | { finished: false; status: string; retryAfterSeconds: number | null }
  | {
      finished: true;
      /** Has the dedupe key that the job's webhook has. */
      event: JobEvent;
      /** The provider's reply, byte for byte; or the job's entry, where it had to be read from a list. */
      body: Buffer;
      /** False while the provider may still change the cost. */
      costFinal: boolean;
      /** The webhook URL that the job was submitted with, where the reply states it. */
      webhookUrl?: URL | null;
    };

export interface ApiConnection {
  apiUrl: string;
  apiKey: string;
  settings: ProviderSettings;
  /** For each request, reply included. Ten seconds unless given. */
  timeoutMs?: number;
}

export interface ListedJob {
  jobId: string;
  /** The one that its terminal event has. */
  dedupeKey: string;
  kind: string;
  model: string | null;
  status: string;
  /** False if it is known to have been submitted without a webhook URL. */
  mayWantWebhook: boolean;
  /** Null where the provider does not say. */
  webhookUrl: URL | null;
  createdAt: Date;
  /** Null while it runs. */
  finishedAt: Date | null;
}

export interface ListPage {
  jobs: ListedJob[];
  nextCursor: string | null;
}

/** The account's jobs, by which missed ones are found. */
export interface JobList {
  /** The newest first. */
  page(connection: ApiConnection, cursor: string | null): Promise<ListPage>;
  entry(connection: ApiConnection, jobId: string): Promise<ListedJob>;
}

/** Every call rejects with a `ProviderApiError`, whose message never holds the key. */
export interface ProviderApi {
  defaultUrl: string;
  /** Requests a minute that the provider's smallest plan allows, or a polite figure where it states none. */
  rateLimit: { reads: number; writes: number };
  /** The most requests that one poll makes, where that is more than one. */
  requestsPerPoll?: number;
  /** Where results are soon deleted: an awaited job is polled at least this often, even before it is overdue. */
  maxPollGapSeconds?: number;
  /** Why this job cannot be polled, as a sentence; null when it can. */
  whyNotPollable(job: JobRef): string | null;
  poll(connection: ApiConnection, job: JobRef): Promise<PollResult>;
  /** The facts in the `body` that a poll gave, parsed, and its error if that says more than its code and message. Never throws. */
  factsInReply(json: unknown): StatedFacts;
  /** Webhooks for this kind of job, or this one event, lack details that a poll supplies. */
  hasMoreDetails(kind: string, event?: JobEvent): boolean;
  redeliver?(connection: ApiConnection, job: JobRef): Promise<void>;
  list?: JobList;
  /** The headers that open a `needsKey` output, or null if the key may not go to that URL. */
  downloadHeaders?(connection: ApiConnection, url: URL): Record<string, string> | null;
}

/** What the pages show to someone who sets this provider up. Plain JSON. */
interface ProviderGuide {
  steps: string[];
  /** Where the webhook URL goes, with `{url}` standing for it. */
  requestExample: string;
  /** A query that would label one job. Null where the URL is set once for all jobs. */
  queryExample: string | null;
  /** Null where the provider has no shared secret. */
  secretHint: string | null;
  apiKeyHint: string | null;
  settingFields: { name: string; label: string; hint: string; type: "text" | "url" | "outcomes" }[];
}

export interface SampleOptions {
  jobId: string;
  outcome: Exclude<Outcome, "pending">;
  at: Date;
  settings: ProviderSettings;
}

/** What a raw event name says of its job; `degraded` is completed, and marked. */
export type EventMeaning = Outcome | "expired" | "degraded";

/** A known way of getting a signature scheme wrong. */
export interface SigningMistake {
  code: "wrong_separator" | "wrong_key_encoding";
  message: string;
  fix: string;
  /** Whether the request was signed this way with one of the secrets, at whatever time. */
  matches(request: WebhookRequest, secrets: readonly string[]): boolean;
}

/** What diagnosis needs to know of a signature scheme. Providers that share a scheme share this object. */
export interface SigningScheme {
  /** Completes "signed the way ... signs". */
  label: string;
  header: string;
  /** Completes "It should be ...". */
  format: string;
  /** The timestamp as the request spells it. */
  timestampOf(headers: HeaderMap): string | undefined;
  mistakes: readonly SigningMistake[];
  /** The name of a form of this scheme that the request uses and Landfall cannot check. */
  unsupportedForm?(headers: HeaderMap): string | null;
  /** Where one set of keys signs for every customer: the setting that says whose events to accept. */
  account?: { setting: string; label: string; claimedBy(headers: HeaderMap): string | undefined };
}

export interface Provider {
  label: string;
  signing: SigningScheme;
  /** Every raw event name that is read without any setting. */
  events: ReadonlyMap<string, EventMeaning>;
  /** Set where the provider itself is known to send unsigned requests. */
  sendsUnsigned?: { when: string; fix: string };
  guide: ProviderGuide;
  /** Kinds of job that the provider has; the first is the usual one. */
  kinds: readonly string[];
  /** The kind that a webhook is taken for when it cannot show its own. A kind that the user gives overrules it, and any expiry that came with it. */
  assumedKind?: string;
  /** Whether any of its events is `expired`. */
  hasExpiry: boolean;
  settingsSchema: ZodType<ProviderSettings>;
  /** What is wrong with a trimmed secret's format, as a sentence that does not quote it; null when fine. */
  checkSecret(secret: string): string | null;
  /** Whether the request carries this provider's signature header at all. */
  isSigned(headers: HeaderMap): boolean;
  /** Never throws. A promise only where keys have to be fetched. */
  verify(request: WebhookRequest, source: SourceConfig): Verification | Promise<Verification>;
  /** Never throws. `json` is the parsed body, of any shape; `text` still has the digits that parsing rounds. */
  read(json: unknown, headers: HeaderMap, source: SourceConfig, text: string): Reading;
  /** A believable terminal event, for test events and the `send` command. */
  sample(options: SampleOptions): Buffer;
  /** The headers that the provider would send with this body. Absent where only the provider can sign. */
  sign?(body: Buffer, secret: string, at: Date): Record<string, string>;
  api?: ProviderApi;
}
