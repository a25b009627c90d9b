import { AppError } from "@/lib/common/errors";
import { secretText } from "@/lib/common/secret-text";
import type { Queryable } from "@/lib/db/client";
import { encrypt, fingerprint } from "@/lib/db/encryption";
import type { Provider } from "@/lib/providers/types";
import type { Source } from "./source";

/** Each live secret costs a signature check on every wrongly signed request. */
const MAX_LIVE_SECRETS = 10;
/** Retired secrets are kept only so that a diagnosis can recognize them. */
const MAX_RETIRED_SECRETS = 20;

export function refuseIfFromEnvironment(source: Source, field: keyof Source["environment"]): void {
  const variable = source.environment[field];
  if (variable)
    throw new AppError("conflict", `${field}: comes from the environment. Change ${variable} there.`);
}

/** The one judge of a signing secret, wherever it was entered. */
export function problemWithSecret(provider: Provider, secret: string): string | null {
  const issue = secretText.safeParse(secret).error?.issues[0];
  return issue ? `The secret ${issue.message}.` : provider.checkSecret(secret);
}

/** Those that are live already pass, so that an old secret cannot stand in the way of its successor. */
export function problemWithSecrets(
  provider: Provider,
  secrets: string[],
  live: readonly string[] = [],
): string | null {
  if (secrets.length > MAX_LIVE_SECRETS)
    return `A source may have ${MAX_LIVE_SECRETS} live secrets at most. Retire one first.`;
  const added = secrets.filter((secret) => !live.includes(secret));
  return added.map((secret) => problemWithSecret(provider, secret)).find(Boolean) ?? null;
}

/** Makes these trimmed secrets the live ones. The source's row must be locked. */
export async function setLiveSecrets(client: Queryable, source: Source, entered: string[]): Promise<void> {
  refuseIfFromEnvironment(source, "secrets");
  const secrets = [...new Set(entered.filter(Boolean))];
  const problem = problemWithSecrets(source.provider, secrets, source.secrets);
  if (problem) throw new AppError("invalid_request", problem);

  const own = { sourceId: source.id, fromEnvironment: false };
  const fingerprints = secrets.map(fingerprint);
  await client.sourceSecret.createMany({
    data: secrets.map((secret) => ({ ...own, encrypted: encrypt(secret), fingerprint: fingerprint(secret) })),
    skipDuplicates: true,
  });
  await client.sourceSecret.updateMany({
    where: { ...own, fingerprint: { in: fingerprints } },
    data: { retiredAt: null },
  });
  await client.sourceSecret.updateMany({
    where: { ...own, fingerprint: { notIn: fingerprints }, retiredAt: null },
    data: { retiredAt: new Date() },
  });

  const forgotten = await client.sourceSecret.findMany({
    where: { ...own, retiredAt: { not: null } },
    orderBy: { retiredAt: "desc" },
    skip: MAX_RETIRED_SECRETS,
  });
  await client.sourceSecret.deleteMany({ where: { id: { in: forgotten.map(({ id }) => id) } } });
}
