import { endpointOf } from "@/lib/forwarding/endpoint";
import { type Posted, post } from "@/lib/forwarding/post";
import type { Feed } from "@/lib/forwarding/schemas";
import { signedHeaders } from "@/lib/forwarding/sign";
import { standardWebhooks } from "@/lib/providers/signing/standard-webhooks";
import { tell } from "@/lib/runtime/progress";
import { printable, printableLines } from "./terminal-text";

const MOST_REPLY_LINES = 20;

export interface AppOptions {
  forwardTo: string;
  secret?: string;
  cursorFile?: string;
}

export type Message = Feed["data"][number];

export type LocalApp = ReturnType<typeof localApp>;

/** The app that `listen` and `replay` post to, as a destination is posted to. */
export function localApp(options: AppOptions, savedSecret: () => string) {
  const endpoint = endpointOf(options.forwardTo);
  const secret = options.secret?.trim() ?? savedSecret();
  const problem = standardWebhooks.checkSecret(secret);
  if (problem) throw new Error(`--secret: ${problem}`);
  return {
    tellSecret() {
      if (!options.secret) tell(`Your app verifies with: ${secret}`);
    },
    send({ webhookId, body: text }: Message, signal?: AbortSignal): Promise<Posted> {
      const body = Buffer.from(text);
      return post(endpoint, signedHeaders({ webhookId, body, secrets: [secret] }), body, signal);
    },
  };
}

/** Such as `job.completed sume/job_1`. */
function nameOf({ body }: Message): string {
  const { type, data } = JSON.parse(body);
  return printable(`${type} ${data.source}/${data.jobId}`);
}

/** Programs read this line, so new fields go at its end. */
export function resultLine(message: Message, { status, durationMs }: Posted): string {
  return `${status ?? "---"} ${nameOf(message)} ${printable(message.webhookId)} ${durationMs}ms`;
}

/** Names the job and what went wrong, with the start of the app's reply. */
export function failureReport(message: Message, { status, error, durationMs, reply }: Posted): string {
  const cause = status === null ? error : `${error?.replace(/^Answered/, "it answered")} (${durationMs} ms)`;
  const lines = reply?.trim() ? printableLines(reply).slice(0, MOST_REPLY_LINES) : [];
  const heading = `Your app did not accept ${nameOf(message)}: ${printable(cause ?? "")}.`;
  return [heading, ...lines.map((line) => `  | ${line}`)].join("\n");
}
