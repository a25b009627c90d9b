import { millisecondsInDay, millisecondsInMinute } from "date-fns/constants";

/** "Now" is the jobs that ended in this many minutes. */
export const NOW_MINUTES = 15;
/** Endings are counted in slots of this length. The database function `job_ending` has the same figure. */
const SLOT_MS = 5_000;
const USUAL_DAYS = 7;

const floorTo = (time: number, length: number) => time - (time % length);

export const slotOf = (time: number) => floorTo(time, SLOT_MS);

export const startOfNow = (now: number) => slotOf(now - NOW_MINUTES * millisecondsInMinute);

export const startOfUsual = (now: number) => floorTo(now - USUAL_DAYS * millisecondsInDay, millisecondsInDay);

/** How far back a failing model's jobs are remembered, when few or none have followed them. */
export const startOfMemory = (now: number) => now - millisecondsInDay;
