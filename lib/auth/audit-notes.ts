import { AsyncLocalStorage } from "node:async_hooks";
import { isDeepStrictEqual } from "node:util";
import { processWide } from "@/lib/common/process-wide";
import type { SettingChange } from "./schemas";

/**
 * What the code that makes a change tells the audit trail about it. With no note, a request is recorded if it
 * succeeds. Outside an audited request, notes do nothing. None may hold a job's content or a filter's values.
 */
export interface AuditNotes {
  changed?: boolean;
  targetName?: string;
  changes: SettingChange[];
  effects: string[];
}

const current = processWide("audit-notes", () => new AsyncLocalStorage<AuditNotes>());

export const takingNotes = <Result>(notes: AuditNotes, work: () => Result) => current.run(notes, work);

/** The request found nothing to do, so it is not recorded, unless another note tells of a change. */
export function noteNoChange(): void {
  const notes = current.getStore();
  if (notes) notes.changed ??= false;
}

/** Something has been changed, so the request is recorded even if it goes on to be refused. */
export function noteChange(effect: string): void {
  const notes = current.getStore();
  if (!notes) return;
  notes.changed = true;
  if (!notes.effects.includes(effect)) notes.effects.push(effect);
}

/** Needed only where the reply has no `name` or `email`. */
export function noteTargetName(name: string): void {
  const notes = current.getStore();
  if (notes) notes.targetName = name;
}

/**
 * Records the settings that differ, or that nothing changed. `before` is null for something new, and `after` for
 * something deleted. Those named in `secret` are compared, but their values are left out.
 */
export function noteSettings<Settings extends object>(
  before: Settings | null,
  after: Settings | null,
  secret: (keyof Settings)[] = [],
): void {
  const notes = current.getStore();
  if (!notes) return;
  for (const field of Object.keys({ ...before, ...after }) as (keyof Settings & string)[]) {
    const [from, to] = [before?.[field] ?? null, after?.[field] ?? null];
    if (isDeepStrictEqual(from, to)) continue;
    notes.changes.push(secret.includes(field) ? { field, secret: true } : { field, secret: false, from, to });
  }
  if (notes.changes.length === 0 && before && after) noteNoChange();
}
