export interface Figure {
  work: string;
  result: string;
  goal: string;
  met: boolean;
}

export const whole = (value: number) => Math.round(value).toLocaleString("en-US");
export const milliseconds = (value: number) => `${value < 100 ? value.toFixed(1) : whole(value)} ms`;

/** One rate as a multiple of another. */
export function rateFigure(
  work: string,
  rate: { perSecond: number },
  baseline: { perSecond: number },
  least: number,
): Figure {
  const ratio = rate.perSecond / baseline.perSecond;
  return {
    work,
    result: `${ratio.toFixed(2)}x (${whole(rate.perSecond)}/s against ${whole(baseline.perSecond)}/s)`,
    goal: `${least}x or more`,
    met: ratio >= least,
  };
}

export function timeFigure(work: string, ms: number, baselineMs: number): Figure {
  return {
    work,
    result: `${milliseconds(ms)} against ${milliseconds(baselineMs)}`,
    goal: "no slower",
    met: ms <= baselineMs,
  };
}

export const under = (work: string, value: number, limit: number, unit: string): Figure => ({
  work,
  result: `${value < 10 ? value.toFixed(1) : whole(value)} ${unit}`,
  goal: `under ${limit} ${unit}`,
  met: value < limit,
});
