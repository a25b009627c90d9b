import { noteTargetName } from "@/lib/auth/audit-notes";
import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { applyChange } from "./apply-change";
import { noteSourceChange } from "./audit";
import { requireSource, sourcesChanged } from "./cache";
import type { SourceChange } from "./schemas";
import { type Source, toSource } from "./source";

/** Works the change out from the locked row, so that two people's changes cannot undo each other. */
async function changeSource(slug: string, changeOf: (current: Source) => SourceChange) {
  const { id } = await requireSource(slug);
  const states = await db().$transaction(async (client) => {
    await client.$executeRaw`SELECT FROM sources WHERE id = ${id} FOR NO KEY UPDATE`;
    const read = async () =>
      toSource(await client.source.findUniqueOrThrow({ where: { id }, include: { secrets: true } }));
    const before = await read();
    await applyChange(client, before, changeOf(before));
    return { before, after: await read() };
  });
  noteSourceChange(states.before, states.after);
  sourcesChanged();
  return states;
}

export async function updateSource(slug: string, change: SourceChange): Promise<Source> {
  const { after } = await changeSource(slug, (current) => {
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
  return after;
}

export async function addSecret(slug: string, secret: string): Promise<Source & { alreadyLive: boolean }> {
  const { before, after } = await changeSource(slug, ({ secrets }) => ({ secrets: [...secrets, secret] }));
  return { ...after, alreadyLive: after.secrets.length === before.secrets.length };
}

export async function retireSecret(slug: string, secretId: number): Promise<Source> {
  const { after } = await changeSource(slug, ({ secrets, secretIds }) => {
    if (!secretIds.includes(secretId))
      throw new AppError("not_found", "This source has no such live secret.");
    return { secrets: secrets.filter((_, index) => secretIds[index] !== secretId) };
  });
  noteTargetName(`${after.slug}, secret #${secretId}`);
  return after;
}
