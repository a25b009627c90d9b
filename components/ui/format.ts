const LOCALE = "en-US";

/** Made once, since a page spells hundreds of numbers. */
const COUNT = new Intl.NumberFormat(LOCALE);
const dollars = (maximumFractionDigits: number) =>
  new Intl.NumberFormat(LOCALE, { style: "currency", currency: "USD", maximumFractionDigits });
const USD = { cents: dollars(2), small: dollars(4), tiny: dollars(8), exact: dollars(10) };

export const formatCount = (count: number) => COUNT.format(count);

/** "1 job", "1,200 jobs". */
export const plural = (count: number, one: string, many = `${one}s`) =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** Keeps the digits of amounts under a dollar, since many jobs cost a fraction of a cent. */
export function formatUsd(amount: number): string {
  return USD[amount >= 1 ? "cents" : amount >= 0.001 ? "small" : "tiny"].format(amount);
}

/** With every digit, as a price was entered. */
export const formatExactUsd = (amount: number) => USD.exact.format(amount);

/** In its largest whole unit: "45s", "3m", "2h", "9d". */
export function formatDuration(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 86_400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

/** How long a job took: "0.42s", "8.5s", "45s", "3m 05s", "2h 10m". */
export function formatSeconds(seconds: number): string {
  const whole = Math.round(seconds);
  if (seconds < 10) return `${Number(seconds.toFixed(seconds < 1 ? 2 : 1))}s`;
  if (whole < 60) return `${whole}s`;
  const [count, large, small] = whole < 3600 ? [whole, "m", "s"] : [Math.round(seconds / 60), "h", "m"];
  return `${Math.floor(count / 60)}${large} ${String(count % 60).padStart(2, "0")}${small}`;
}
