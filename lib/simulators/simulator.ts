import { createHash } from "node:crypto";
import type { ProviderName } from "@/lib/providers/registry";
import { type Call, type Fault, type FaultOptions, SimulatedApi } from "./api";
import { fal } from "./dialects/fal";
import { openai } from "./dialects/openai";
import { openrouter } from "./dialects/openrouter";
import { replicate } from "./dialects/replicate";
import { randomHex, seconds } from "./dialects/shared";
import { standard } from "./dialects/standard";
import { sume } from "./dialects/sume";
import { type Loopback, listenOnLoopback } from "./loopback";
import { MEDIA_TYPES } from "./media";
import type { Cause, Dialect, Ending, SignedRequest, Signing, SimulatedJob, World } from "./types";

const DIALECTS: Record<ProviderName, Dialect> = { sume, openrouter, replicate, fal, openai, standard };
const DELIVERY_TIMEOUT_MS = 10_000;
const MESSAGES: Record<Cause, string> = {
  content_policy: "The prompt was flagged by the safety filter.",
  invalid_input: "The input image could not be read.",
  rate_limited: "Too many concurrent requests for this model.",
  billing: "The account has insufficient credit.",
  timeout: "The generation timed out.",
  provider_error: "The model is unavailable.",
};

export type SignOptions = Partial<Signing> & { at?: Date };

interface Answer {
  status: number;
  /** Landfall's reply; empty when it was not JSON. */
  json: { verdict?: string; reason?: string; deliveryId?: string };
}

interface SimulatorOptions {
  secret?: string;
  apiKey?: string;
  webhookUrl?: string;
}

/** One provider on loopback: it runs jobs, signs and sends their webhooks, and serves its API. */
export class Simulator implements World {
  readonly jobs = new Map<string, SimulatedJob>();
  readonly userId = `user_${randomHex(12)}`;
  secret: string;
  apiKey: string;
  /** Given to jobs created from now on. */
  webhookUrl: string | null;
  /** Accept a request to redeliver, and then send nothing. */
  dropsRedeliveries = false;
  /** Sume and Replicate: a job's record names its webhook URL. Whether the live services do is not known. */
  showsWebhookUrls = false;
  private readonly dialect: Dialect;
  private readonly api: SimulatedApi;

  constructor(
    readonly provider: ProviderName,
    private readonly server: Loopback,
    options: SimulatorOptions,
  ) {
    this.dialect = DIALECTS[provider];
    this.secret = options.secret ?? this.newSecret();
    this.apiKey = options.apiKey ?? `${this.dialect.api?.keyPrefix ?? ""}${randomHex(32)}`;
    this.webhookUrl = options.webhookUrl ?? null;
    this.api = new SimulatedApi(this.dialect, this);
  }

  static async start(provider: ProviderName, options: SimulatorOptions = {}): Promise<Simulator> {
    const server = await listenOnLoopback((request, response) => simulator.api.handle(request, response));
    const simulator: Simulator = new Simulator(provider, server, options);
    return simulator;
  }

  get url(): string {
    return this.server.url;
  }

  get calls(): Call[] {
    return this.api.calls;
  }

  /** The fields of a source that receives from this simulator and calls its API. */
  sourceInput() {
    const settings = this.dialect.settings?.(this);
    return {
      provider: this.provider,
      secrets: settings ? [] : [this.secret],
      settings: settings ?? {},
      ...(this.dialect.api && { apiUrl: this.url, apiKey: this.apiKey }),
    };
  }

  /** A well-formed secret that nothing uses yet. */
  newSecret(): string {
    return this.dialect.newSecret();
  }

  /** A running job, or with `ending` a finished one. Nothing is sent. */
  createJob(fields: Partial<SimulatedJob> = {}): SimulatedJob {
    const { cause } = fields;
    const job: SimulatedJob = {
      ...this.dialect.defaults,
      id: this.dialect.newId(fields.kind ?? this.dialect.defaults.kind),
      prompt: "A kite over the sea",
      webhookUrl: this.webhookUrl,
      createdAt: fields.finishedAt ?? new Date(),
      ending: null,
      finishedAt: fields.ending ? new Date() : null,
      error: cause ? (this.dialect.messages?.[cause] ?? MESSAGES[cause]) : "The input was not accepted.",
      costUsd: 0.06,
      costFinal: true,
      overflow: false,
      ...fields,
    };
    if (job.query && job.webhookUrl) {
      job.webhookUrl += `${job.webhookUrl.includes("?") ? "&" : "?"}${new URLSearchParams(job.query)}`;
    }
    this.jobs.set(job.id, job);
    return job;
  }

  /** Ends the job and sends nothing, as when a webhook is lost. */
  end(job: SimulatedJob, ending: Ending = "completed", at = new Date()): SimulatedJob {
    return Object.assign(job, { ending, finishedAt: at });
  }

  /** Ends the job and delivers its webhook. */
  finish(job: SimulatedJob, ending: Ending = "completed"): Promise<Answer> {
    return this.deliver(this.end(job, ending));
  }

  /** Signs any bytes as the provider would, or wrongly in the ways that `options` say. */
  sign(content: Buffer | string, { at = new Date(), ...options }: SignOptions = {}): SignedRequest {
    const body = Buffer.from(content);
    const signature = this.dialect.sign(body, {
      secret: this.secret,
      timestamp: String(seconds(at)),
      // A message keeps its id when it is sent again.
      messageId: `msg_${createHash("sha256").update(body).digest("hex").slice(0, 24)}`,
      userId: this.userId,
      ...options,
    });
    return { headers: { "content-type": "application/json", ...signature }, body };
  }

  /** The job's webhook, unsent. For a running job this is a progress message. */
  webhook(job: SimulatedJob, options?: SignOptions): SignedRequest {
    const { headers, body } = this.sign(JSON.stringify(this.dialect.webhookBody(job, this)), options);
    return { headers: { ...headers, ...this.dialect.extraHeaders?.(job) }, body };
  }

  /** One attempt. Rejects when nothing answers. */
  async send({ headers, body }: SignedRequest, url = this.webhookUrl): Promise<Answer> {
    if (url === null) throw new Error(`The ${this.provider} simulator has no webhook URL.`);
    const signal = AbortSignal.timeout(DELIVERY_TIMEOUT_MS);
    const response = await fetch(url, {
      method: "POST",
      headers,
      body: new Uint8Array(body),
      redirect: "manual",
      signal,
    });
    return { status: response.status, json: await response.json().catch(() => ({})) };
  }

  deliver(job: SimulatedJob, options?: SignOptions): Promise<Answer> {
    return this.send(this.webhook(job, options), job.webhookUrl ?? this.webhookUrl);
  }

  redeliver(job: SimulatedJob): void {
    // A redelivery that nobody answers is lost, as it would be at the provider.
    if (!this.dropsRedeliveries) setImmediate(() => this.deliver(job).catch(() => {}));
  }

  mediaUrl({ id, media, picture }: SimulatedJob): string {
    const name = createHash("sha256").update(id).digest("hex").slice(0, 16);
    return `${this.url}/media/${media}/${picture ? `${picture}/` : ""}${name}.${MEDIA_TYPES[media].extension}`;
  }

  /** Spoils calls to the API until `times` runs out or `mend` is called. */
  fail(fault: Fault, options: FaultOptions = {}): void {
    this.api.faults.push({ ...options, fault, times: options.times ?? Number.POSITIVE_INFINITY });
  }

  mend(): void {
    this.api.faults = [];
  }

  close(): Promise<void> {
    return this.server.close();
  }
}
