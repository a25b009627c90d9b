import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { applyChange } from "./apply-change";
import { noteSourceChange } from "./audit";
import { requireSource, sourcesChanged } from "./cache";
import type { NewSource } from "./schemas";
import { type Source, toSource } from "./source";

export async function createSource({ slug, provider, ...change }: NewSource): Promise<Source> {
  await db().$transaction(async (client) => {
    const created = await client.$executeRaw`
      INSERT INTO sources AS existing (slug, provider) VALUES (${slug}, ${provider})
      ON CONFLICT (slug) DO UPDATE SET provider = EXCLUDED.provider, created_at = now(), deleted_at = NULL
      WHERE existing.deleted_at IS NOT NULL AND existing.id NOT IN (SELECT id FROM live_sources)`;
    if (!created) throw new AppError("conflict", `There is already a source named ${JSON.stringify(slug)}.`);
    const row = await client.source.findUniqueOrThrow({ where: { slug } });
    await applyChange(client, toSource({ ...row, secrets: [] }), change);
  });
  sourcesChanged();
  const source = await requireSource(slug);
  noteSourceChange(null, source);
  return source;
}
