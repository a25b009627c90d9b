import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Webhook } from "standardwebhooks";
import { type Loopback, listenOnLoopback } from "./loopback";

interface ReceivedForward {
  /** The `webhook-id` header. */
  id: string;
  path: string;
  headers: Record<string, string>;
  body: string;
  json: { type: string; timestamp: string; data: Record<string, unknown> };
  /** Whether the `standardwebhooks` package accepted it with the app's secret. */
  verified: boolean;
  /** What the app answered; null if it was told to hang. */
  status: number | null;
  at: Date;
}

interface AppAnswer {
  status?: number;
  headers?: Record<string, string>;
  body?: string;
  delayMs?: number;
  hang?: boolean;
}

/** A user's app on loopback, as a destination for forwards. */
export class SimulatedApp {
  readonly received: ReceivedForward[] = [];
  /** The destination's secret. Once it is set, a forward that does not verify gets a 401. */
  secret: string | null = null;
  /** How to answer from now on. */
  answer: AppAnswer | ((forward: ReceivedForward) => AppAnswer) = {};
  /** The most requests that were ever in hand at once. */
  peakConcurrency = 0;
  private inHand = 0;
  private server: Loopback | null = null;
  private port = 0;

  static async start(): Promise<SimulatedApp> {
    const app = new SimulatedApp();
    await app.comeUp();
    return app;
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}/webhooks/landfall`;
  }

  /** The forwards that were answered with a 2xx. */
  get accepted(): ReceivedForward[] {
    return this.received.filter(({ status }) => status !== null && status >= 200 && status < 300);
  }

  /** Listens again, at the same URL. */
  async comeUp(): Promise<void> {
    this.server ??= await listenOnLoopback((request, response) => this.handle(request, response), this.port);
    this.port = this.server.port;
  }

  /** Refuses connections until `comeUp`. */
  async close(): Promise<void> {
    await this.server?.close();
    this.server = null;
  }

  private verifies(body: string, headers: Record<string, string>): boolean {
    if (this.secret === null) return false;
    try {
      new Webhook(this.secret).verify(body, headers);
      return true;
    } catch {
      return false;
    }
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    this.peakConcurrency = Math.max(this.peakConcurrency, ++this.inHand);
    response.once("close", () => this.inHand--);
    const body = (await buffer(request)).toString();
    const headers = request.headers as Record<string, string>;
    const forward: ReceivedForward = {
      id: headers["webhook-id"] ?? "",
      path: request.url ?? "",
      headers,
      body,
      json: JSON.parse(body),
      verified: this.verifies(body, headers),
      status: null,
      at: new Date(),
    };
    const planned = typeof this.answer === "function" ? this.answer(forward) : this.answer;
    const answer =
      this.secret === null || forward.verified ? planned : { status: 401, body: "Bad signature" };
    this.received.push(forward);
    if (answer.hang) return;
    forward.status = answer.status ?? 200;
    if (answer.delayMs) await sleep(answer.delayMs, undefined, { ref: false });
    response.writeHead(forward.status, answer.headers).end(answer.body ?? "ok");
  }
}
