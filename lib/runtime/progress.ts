const REMINDER_MS = 10_000;

/** Words for the person who ran the command. They go to stderr, so that stdout holds only logs or results. */
export function tell(message: string): void {
  process.stderr.write(`${message}\n`);
}

/** Announces a slow step, and keeps showing that it is alive. */
export async function withProgress<Result>(
  label: string,
  work: () => Promise<Result>,
  detail?: () => string,
): Promise<Result> {
  const startedAt = Date.now();
  tell(`${label}...`);
  const reminder = setInterval(() => {
    const seconds = Math.round((Date.now() - startedAt) / 1000);
    tell(`${label}... ${seconds} s${detail ? `, ${detail()}` : ""}`);
  }, REMINDER_MS);
  try {
    return await work();
  } finally {
    clearInterval(reminder);
  }
}
