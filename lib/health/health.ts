import { figuresOf } from "./figures";
import { FEWEST_USUAL_JOBS } from "./outage";
import { type ModelRecord, readModels } from "./read";
import { type Health, type ModelHealth, STATUSES } from "./schemas";
import { isSlow, statusOf } from "./status";

const MAX_MODELS = 200;

function healthOf({ source, model, track, endings }: ModelRecord, now: number): ModelHealth {
  const status = statusOf(track, endings, now);
  const open = status === "failing" && track.alert?.clearedAt === null ? track.alert : null;
  return {
    source,
    model: model || null,
    status,
    slow: isSlow(endings),
    now: figuresOf(endings.now),
    usual: track.usual.jobs >= FEWEST_USUAL_JOBS ? figuresOf(endings.usual) : null,
    failingSince: open && new Date(open.startedAt).toISOString(),
  };
}

const rankOf = ({ status }: ModelHealth) => STATUSES.indexOf(status);
const useOf = ({ now, usual }: ModelHealth) => now.jobs + (usual?.jobs ?? 0);
const nameOf = ({ source, model }: ModelHealth) => `${source}/${model ?? ""}`;

export async function modelHealth(now = Date.now()): Promise<Health> {
  const models = (await readModels(now))
    .map((record) => healthOf(record, now))
    .sort((a, b) => rankOf(a) - rankOf(b) || useOf(b) - useOf(a) || nameOf(a).localeCompare(nameOf(b)));
  return { models: models.slice(0, MAX_MODELS), leftOut: Math.max(0, models.length - MAX_MODELS) };
}
