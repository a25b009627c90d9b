/** White space, list punctuation in Latin and CJK forms, quotes of any shape, brackets, and invisible characters. */
const SEPARATORS = /[\s,;|，；、"'`\p{Pi}\p{Pf}[\]{}()<>\p{Cf}]+/u;
/** Bullets and numbering at the start of a line. */
const LIST_MARKER = /^[ \t]*(?:[-*•]|\d+[.)])[ \t]+(?=\S)/gm;

/** The distinct ids in text pasted from a spreadsheet, a message, a list or a JSON array, in their order. */
export function parseIds(text: string): string[] {
  return [...new Set(text.replace(LIST_MARKER, "").split(SEPARATORS).filter(Boolean))];
}
