/** Round values from 0 to one that is at least `highest`. No step is smaller than `finest`. */
export function valueTicks(highest: number, finest: number, mostSteps = 4): number[] {
  const least = Math.max(highest / mostSteps, finest);
  // Engines round `10 ** -4` differently, and the server must draw the same ticks as the browser.
  const power = Number(`1e${Math.floor(Math.log10(least))}`);
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const steps = Math.max(1, Math.ceil(highest / step));
  return Array.from({ length: steps + 1 }, (_, index) => Number((index * step).toPrecision(12)));
}
