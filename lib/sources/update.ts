import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { applyChange } from "./apply-change";
import { requireSource, sourcesChanged } from "./cache";
import type { SourceChange } from "./schemas";
import { type Source, toSource } from "./source";

/** Works the change out from the locked row, so that two people's changes cannot undo each other. */
async function changeSource(slug: string, changeOf: (current: Source) => SourceChange): Promise<Source> {
  const { id } = await requireSource(slug);
  await db().$transaction(async (client) => {
    await client.$executeRaw`SELECT FROM sources WHERE id = ${id} FOR NO KEY UPDATE`;
    const current = toSource(
      await client.source.findUniqueOrThrow({ where: { id }, include: { secrets: true } }),
    );
    await applyChange(client, current, changeOf(current));
  });
  sourcesChanged();
  return requireSource(slug);
}

export function updateSource(slug: string, change: SourceChange): Promise<Source> {
  return changeSource(slug, (current) => {
    if (
      (change.slug ?? current.slug) !== current.slug ||
      (change.provider ?? current.providerName) !== current.providerName
    ) {
      throw new AppError(
        "invalid_request",
        "A source keeps its slug and provider. Add another source instead.",
      );
    }
    return change;
  });
}

export function addSecret(slug: string, secret: string): Promise<Source> {
  return changeSource(slug, ({ secrets }) => ({ secrets: [...secrets, secret] }));
}

export function retireSecret(slug: string, secretId: number): Promise<Source> {
  return changeSource(slug, ({ secrets, secretIds }) => {
    if (!secretIds.includes(secretId))
      throw new AppError("not_found", "This source has no such live secret.");
    return { secrets: secrets.filter((_, index) => secretIds[index] !== secretId) };
  });
}
