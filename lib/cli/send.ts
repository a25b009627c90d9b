import { sourceEnvironment, webhookUrl } from "@/lib/common/settings";
import { exchange } from "@/lib/http/client";
import { newTestJobId } from "@/lib/ingest/test-events";
import { BUILT_IN_SOURCES, PROVIDER_NAMES, type ProviderName, providers } from "@/lib/providers/registry";
import type { Provider, SampleOptions } from "@/lib/providers/types";
import { tell } from "@/lib/runtime/progress";
import { problemWithSecret } from "@/lib/sources/secrets";
import { printableLines } from "./terminal-text";

const LONGEST_SHOWN_REPLY = 2000;

type SendOptions = {
  provider?: string;
  secret?: string;
  outcome: SampleOptions["outcome"];
  jobId?: string;
  metadata?: [string, string][];
};

const providerNamed = (text = "") => PROVIDER_NAMES.find((name) => name === text.trim().toLowerCase());

function chooseProvider(asked: string | undefined, url: string | undefined): ProviderName {
  const slug = url && new URL(url).pathname.split("/").findLast(Boolean);
  const name = asked === undefined ? (providerNamed(slug) ?? PROVIDER_NAMES[0]) : providerNamed(asked);
  if (!name) throw new Error(`--provider must be one of: ${PROVIDER_NAMES.join(", ")}.`);
  return name;
}

function chooseSecret(name: ProviderName, given: string | undefined): string {
  const prefix = BUILT_IN_SOURCES.find((source) => source.provider === name)?.environmentPrefix;
  const secret = given?.trim() || (prefix && sourceEnvironment(prefix).secrets[0]);
  if (!secret) throw new Error(`Give --secret${prefix ? `, or set ${prefix}_WEBHOOK_SECRET` : ""}.`);
  const problem = problemWithSecret(providers[name], secret);
  if (problem) throw new Error(problem);
  return secret;
}

export async function send(givenUrl: string | undefined, options: SendOptions): Promise<void> {
  const name = chooseProvider(options.provider, givenUrl);
  const provider: Provider = providers[name];
  if (!provider.sign) throw new Error(`Only ${provider.label} itself can sign its webhooks.`);
  const target = new URL(givenUrl ?? webhookUrl(name));
  for (const [key, value] of options.metadata ?? []) target.searchParams.set(key, value);
  const url = target.href;
  const jobId = options.jobId?.trim() || newTestJobId();
  const at = new Date();
  const body = provider.sample({
    jobId,
    outcome: options.outcome,
    at,
    settings: provider.settingsSchema.parse({}),
  });
  const headers = provider.sign(body, chooseSecret(name, options.secret), at);

  tell(`Sending ${provider.label}'s ${options.outcome} event for ${jobId} to ${url}`);
  const { status, failure, ...answer } = await exchange(target, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body,
    timeoutMs: 15_000,
    maxBytes: 8 * 1024,
  });
  if (status === null) throw new Error(`No answer from ${url}: ${failure?.message}`);
  const reply = printableLines(answer.body.toString().slice(0, LONGEST_SHOWN_REPLY)).join("\n");
  console.log(`${status} ${reply}`);
  if (status >= 300) process.exitCode = 1;
}
