import { z } from "zod";

/** As many as the database keeps. */
const DECIMAL_PLACES = 10;
const MOST_USD = 1_000_000_000;

const RULE = "must be an amount in US dollars, such as 0.04";
const THOUSANDS = /^[1-9]\d{0,2}((,\d{3})+\.\d*|(,\d{3}){2,})$/;

function spelled(amount: number | string): string {
  if (typeof amount === "string")
    return amount
      .normalize("NFKC")
      .replace(/^\s*(US\s*\$|USD|\$)|(USD|\$)\s*$/gi, "")
      .trim();
  // Rounding removes a program's float noise. It must not make a tiny price free.
  const rounded = amount.toLocaleString("en-US", {
    useGrouping: false,
    maximumFractionDigits: DECIMAL_PLACES,
  });
  return Number(rounded) === 0 ? amount.toFixed(100) : rounded;
}

/** A number, or a text as people type it. It comes out as a plain decimal, so that no digit is lost. */
export const usdInput = z.union([z.number(), z.string()], RULE).transform((amount, context) => {
  function refuse(message: string) {
    context.addIssue(message);
    return z.NEVER;
  }
  const typed = spelled(amount);
  const text = THOUSANDS.test(typed) ? typed.replaceAll(",", "") : typed;
  if (/^[\d.]*,[\d.,]*$/.test(text))
    return refuse("has a comma, which could mark decimals or thousands. Write it like 0.04 or 1200");
  if (Number(text) < 0) return refuse("must not be negative");
  const [, whole, fraction = ""] = /^(?=\.?\d)(\d*)(?:\.(\d*))?$/.exec(text) ?? [];
  if (whole === undefined) return refuse(RULE);
  if (Number(whole) >= MOST_USD) return refuse("must be under a billion dollars");
  if (/[1-9]/.test(fraction.slice(DECIMAL_PLACES)))
    return refuse(`may have ${DECIMAL_PLACES} decimal places at most`);
  return `${Number(whole)}.${fraction.slice(0, DECIMAL_PLACES)}`.replace(/\.?0*$/, "");
});
