const BAR_SHARE = 0.72;
/** Of the whole chart's width, so that a few bars do not become slabs. */
const WIDEST_BAR = 0.06;
/** In pixels. One failure among thousands must still show. */
const LOWEST_PART = 1.5;

const short = (value: number) => Number(value.toFixed(2));

/**
 * An SVG path for each series, in a box that is one unit wide for each bar and `height` high. `stacks` has each
 * bar's values from the bottom up, and `top` is the value at the box's upper edge.
 */
export function barPaths(stacks: number[][], top: number, height: number): string[] {
  const width = short(Math.min(BAR_SHARE, stacks.length * WIDEST_BAR));
  const paths: string[] = [];
  for (const [bar, values] of stacks.entries()) {
    let base = height;
    for (const [series, value] of values.entries()) {
      paths[series] ??= "";
      if (value <= 0) continue;
      const rise = short(Math.max((value / top) * height, LOWEST_PART));
      paths[series] += `M${short(bar + (1 - width) / 2)} ${short(base)}v-${rise}h${width}v${rise}z`;
      base -= rise;
    }
  }
  return paths;
}
