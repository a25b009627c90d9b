/**
 * Finds the parts of valid JSON text without turning them into values, so that numbers, repeated keys and
 * key order stay exactly as sent. Nothing recurses: depth costs no stack.
 */

export interface Span {
  start: number;
  end: number;
}

export interface Member extends Span {
  /** With its quotes. Null in an array. */
  key: string | null;
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function find(text: string, pattern: RegExp, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? text.length;
}

const NOT_SEPARATOR = /[^\s,:]/g;
const AFTER_LITERAL = /[\s,\]}]/g;

function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
  return at + 1;
}

export const isContainer = (text: string, at: number) => text[at] === "{" || text[at] === "[";
const isClosing = (text: string, at: number) => text[at] === "}" || text[at] === "]";

const endOfScalar = (text: string, start: number) =>
  text[start] === '"' ? endOfString(text, start) : find(text, AFTER_LITERAL, start);

function endOfValue(text: string, start: number): number {
  if (!isContainer(text, start)) return endOfScalar(text, start);
  let depth = 0;
  let at = start;
  do {
    if (isContainer(text, at)) depth += 1;
    else if (isClosing(text, at)) depth -= 1;
    at = text[at] === '"' ? endOfString(text, at) : at + 1;
  } while (depth > 0);
  return at;
}

export function rootOf(text: string): Span {
  return { start: text.length - text.trimStart().length, end: text.trimEnd().length };
}

/** The first `limit` members of the object or array that begins at `start`. */
export function membersOf(
  text: string,
  start: number,
  limit: number,
): { members: Member[]; hasMore: boolean } {
  const members: Member[] = [];
  let at = find(text, NOT_SEPARATOR, start + 1);
  while (!isClosing(text, at) && members.length < limit) {
    const key = text[start] === "{" ? text.slice(at, endOfString(text, at)) : null;
    if (key) at = find(text, NOT_SEPARATOR, at + key.length);
    const end = endOfValue(text, at);
    members.push({ key, start: at, end });
    at = find(text, NOT_SEPARATOR, end);
  }
  return { members, hasMore: !isClosing(text, at) };
}

/** Beyond this, indenting would make the text grow with the square of its depth. */
const MAX_INDENT = 20;

/** One line for each value, without commas, so that two texts can be compared line by line. */
export function outlineLines(text: string): string[] {
  const lines: string[] = [];
  let depth = 0;
  let key = "";
  for (let at = find(text, NOT_SEPARATOR, 0); at < text.length; ) {
    const end = isContainer(text, at) || isClosing(text, at) ? at + 1 : endOfScalar(text, at);
    const next = find(text, NOT_SEPARATOR, end);
    if (text.slice(end, next).includes(":")) key = `${text.slice(at, end)}: `;
    else {
      if (isClosing(text, at)) depth -= 1;
      lines.push("  ".repeat(Math.min(depth, MAX_INDENT)) + key + text.slice(at, end));
      if (isContainer(text, at)) depth += 1;
      key = "";
    }
    at = next;
  }
  return lines;
}
