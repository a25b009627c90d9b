/**
 * An upper bound (Chernoff's) on the chance of `hits` or more in `tries`, if each hits at `rate`.
 * It is exact when all hit, and costs the same for a million tries as for ten.
 */
export function chanceOfAtLeast(hits: number, tries: number, rate: number): number {
  if (hits <= tries * rate) return 1;
  const term = (count: number, expected: number) => (count > 0 ? count * Math.log(expected / count) : 0);
  return Math.exp(term(hits, tries * rate) + term(tries - hits, tries * (1 - rate)));
}
