import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { request } from "undici";
import type { Simulator } from "@/lib/simulators/simulator";

/** Sume's waits between its ten attempts, in seconds; here each second lasts 10 ms. */
const WAITS = [30, 60, 120, 240, 480, 960, 1920, 3600, 3600];
const MS_PER_SECOND = 10;
const ANSWER_WITHIN_MS = 10_000;

export interface Message {
  simulator: Simulator;
  jobId: string;
  body: Buffer;
  /** Its first attempt is signed with the wrong secret. */
  startsWrong: boolean;
}

interface LedgerEntry {
  jobId: string;
  deliveryId: string;
  verdict: string;
  bodyHash: string;
}

/** Sends and retries as Sume does, and writes down every answer that claims a delivery was stored. */
export class Sender {
  readonly ledger: LedgerEntry[] = [];
  /** For each job, the attempts with a 503 or no answer: any of them may have been stored. */
  readonly inDoubt = new Map<string, number>();
  readonly givenUp: Message[] = [];
  private attempts = 0;

  constructor(private readonly origins: string[]) {}

  /** Whether it got a 2xx. */
  async attempt({ simulator, jobId, body }: Message, secret = simulator.secret): Promise<boolean> {
    const origin = this.origins[this.attempts++ % this.origins.length];
    const answer = await request(`${origin}/api/webhooks/${simulator.provider}`, {
      method: "POST",
      ...simulator.sign(body, { secret }),
      signal: AbortSignal.timeout(ANSWER_WITHIN_MS),
    })
      .then(async (response) => ({ status: response.statusCode, json: (await response.body.json()) as any }))
      .catch(() => null);

    if (answer === null || answer.status === 503) {
      this.inDoubt.set(jobId, (this.inDoubt.get(jobId) ?? 0) + 1);
      return false;
    }
    if (answer.status !== (secret === simulator.secret ? 200 : 401)) {
      throw new Error(`${jobId} was answered with ${answer.status}: ${JSON.stringify(answer.json)}`);
    }
    const { deliveryId, verdict } = answer.json;
    this.ledger.push({ jobId, deliveryId, verdict, bodyHash: hash("sha256", body) });
    return answer.status === 200;
  }

  async retry(message: Message): Promise<void> {
    for (const seconds of WAITS) {
      await sleep(seconds * MS_PER_SECOND);
      if (await this.attempt(message)) return;
    }
    this.givenUp.push(message);
  }
}
