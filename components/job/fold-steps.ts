import { hasTime, type Step } from "./steps";

/** A step, or several that are folded into one row. */
export type Row = Step | Step[];

/** How many steps stay at each end of a story that is too long. */
const AT_EACH_END = 10;

/** Steps in a row that agree in this say nothing new. */
function likenessOf(step: Step): string {
  if (step.kind === "delivery") {
    const { verdict, reason, rawEvent } = step.delivery;
    return `${verdict} ${reason} ${rawEvent}`;
  }
  if (step.kind === "polled") return `polled ${step.event.rawEvent}`;
  return step.kind === "redelivery" ? `redelivery ${step.redelivery.state}` : step.key;
}

/** What the story cannot be told without. There are only a few. */
function isLandmark(step: Step): boolean {
  if (step.kind === "delivery") return Boolean(step.event?.decides && step.event.deliveryId === step.key);
  if (step.kind === "polled") return step.event.decides;
  return !hasTime(step) || ["started", "ended", "kept"].includes(step.kind);
}

/** Folds the middle of each run of like steps, and then of the whole. `shown` holds the keys that a reader asked for. */
export function foldSteps(steps: Step[], shown: ReadonlySet<string>): Row[] {
  const likenesses = steps.map(likenessOf);
  const telling = steps.filter(
    (_, index) => likenesses[index] !== likenesses[index - 1] || likenesses[index] !== likenesses[index + 1],
  );
  const kept = new Set([...telling.slice(0, AT_EACH_END), ...telling.slice(-AT_EACH_END)]);

  const rows: Row[] = [];
  for (const step of steps) {
    const last = rows.at(-1);
    if (kept.has(step) || isLandmark(step) || shown.has(step.key)) rows.push(step);
    else if (Array.isArray(last)) last.push(step);
    else rows.push([step]);
  }
  return rows.flatMap<Row>((row) => (Array.isArray(row) && row.length > 1 ? [row] : row));
}
