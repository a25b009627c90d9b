import { stripVTControlCharacters } from "node:util";

const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Spells out what a terminal would obey. The escapes are JSON's, so a line of JSON keeps its meaning. */
export function printable(text: string): string {
  return text.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** For a reply, which may have colours and several lines. */
export function printableLines(text: string): string[] {
  return stripVTControlCharacters(text).trimEnd().replaceAll("\t", "  ").split(/\r?\n/).map(printable);
}
