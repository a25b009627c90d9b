import { randomUUID } from "node:crypto";
import { db } from "@/lib/db/client";
import { decrypt, encrypt, fingerprint } from "@/lib/db/encryption";
import { BUILT_IN_SOURCES } from "@/lib/providers/registry";
import { sourcesChanged } from "./cache";
import { environmentOf } from "./source";

export async function checkSecretKey(): Promise<void> {
  await db().installation.createMany({
    data: { uid: randomUUID(), keyCheck: encrypt("landfall") },
    skipDuplicates: true,
  });
  const { keyCheck } = await db().installation.findFirstOrThrow();
  try {
    decrypt(keyCheck);
  } catch {
    throw new Error("LANDFALL_SECRET_KEY does not fit this database. Use the key that it was set up with.");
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
}
