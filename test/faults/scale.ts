/** `npm run faults` runs the long form; `npm test` runs the short one. */
export const LONG = process.env.FAULTS === "long";
export const SEED = Number(process.env.FAULTS_SEED ?? 20270102);
export const TIME_LIMIT_MS = (LONG ? 30 : 4) * 60_000;
