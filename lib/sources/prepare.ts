import { randomUUID } from "node:crypto";
import { secretText } from "@/lib/common/secret-text";
import { settings } from "@/lib/common/settings";
import { db } from "@/lib/db/client";
import { canDecrypt, encrypt, fingerprint } from "@/lib/db/encryption";
import { BUILT_IN_SOURCES, providers } from "@/lib/providers/registry";
import { allSources, sourcesChanged } from "./cache";
import { followKey } from "./list-check";
import { problemWithSecrets } from "./secrets";
import { environmentOf } from "./source";

/** A key that fits stored data is right, however it looks. Any other is judged like every secret. */
export async function checkSecretKey(): Promise<void> {
  // Only this column, since a backup is also taken of a database that has yet to be migrated.
  const installation = await db().installation.findFirst({ select: { keyCheck: true } });
  if (installation && canDecrypt(installation.keyCheck)) return;
  const issue = secretText.safeParse(settings().secretKey).error?.issues[0];
  if (issue) throw new Error(`LANDFALL_SECRET_KEY ${issue.message}.`);
  if (installation)
    throw new Error(
      "LANDFALL_SECRET_KEY is not the key of this database. Use the key that it was set up with.",
    );
  await db().installation.createMany({
    data: { uid: randomUUID(), keyCheck: encrypt("landfall") },
    skipDuplicates: true,
  });
  // Another instance may have got there first, with another key.
  await checkSecretKey();
}

export function checkSourceEnvironment(): void {
  for (const { slug, provider } of BUILT_IN_SOURCES) {
    const { prefix, secrets } = environmentOf(slug);
    const problem = problemWithSecrets(providers[provider], secrets);
    if (problem) throw new Error(`${prefix}_WEBHOOK_SECRET: ${problem}`);
  }
}

/** Safe to run on several instances at once. */
export async function prepareSources(): Promise<void> {
  await checkSecretKey();
  for (const { slug, provider } of BUILT_IN_SOURCES) {
    await db().source.createMany({ data: { slug, provider }, skipDuplicates: true });
    const { id: sourceId } = await db().source.findUniqueOrThrow({ where: { slug } });
    // Stored as well, to show when each last matched and to recognize one after it is taken away.
    for (const secret of environmentOf(slug).secrets) {
      await db().sourceSecret.createMany({
        data: {
          sourceId,
          encrypted: encrypt(secret),
          fingerprint: fingerprint(secret),
          fromEnvironment: true,
        },
        skipDuplicates: true,
      });
    }
  }
  sourcesChanged();
  for (const source of await allSources()) await followKey(db(), source);
}
