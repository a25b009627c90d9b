import type { TaskList } from "graphile-worker";

/** Runs on every worker instance, so it must be safe beside its own copies. */
export interface Sweep {
  name: string;
  everyMs: number;
  run(): Promise<void>;
}

/**
 * What a feature runs in the background. graphile-worker only wakes and spreads tasks: it holds a dead
 * process's locks for hours, so progress belongs in the feature's tables, with a sweep to resume it.
 */
export interface BackgroundWork {
  tasks: TaskList;
  sweeps: Sweep[];
  onStart?(): Promise<void>;
  onStop?(): Promise<void>;
}
