import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { applyChange } from "./apply-change";
import { requireSource, sourcesChanged } from "./cache";
import type { NewSource } from "./schemas";
import { type Source, toSource } from "./source";

export async function createSource({ slug, provider, ...change }: NewSource): Promise<Source> {
  await db().$transaction(async (client) => {
    const [row] = await client.source.createManyAndReturn({ data: { slug, provider }, skipDuplicates: true });
    if (!row) throw new AppError("conflict", `There is already a source named ${JSON.stringify(slug)}.`);
    await applyChange(client, toSource({ ...row, secrets: [] }), change);
  });
  sourcesChanged();
  return requireSource(slug);
}
