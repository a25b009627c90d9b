import { diffArrays } from "diff";
import { isJson, outlineLines } from "@/components/ui/json-outline";

const CONTEXT_LINES = 2;
const MAX_LINES = 500;
const MAX_LINE_LENGTH = 1_000;
const CONTEXT_CHARACTERS = 100;
/** Comparing takes time in proportion to the size times the number of changes. */
const GIVE_UP_MS = 1_000;

interface DiffLine {
  sign: "+" | "-" | " ";
  text: string;
}

/** `spelling`: the bytes differ, but only in white space or encoding. */
type Comparison = "identical" | "spelling" | "too_different" | DiffLine[];

function linesOf(bytes: Uint8Array): string[] {
  const text = new TextDecoder().decode(bytes);
  return isJson(text) ? outlineLines(text) : text.split("\n");
}

/** A long line keeps its start, and the stretch where it first differs from its `counterpart`. */
function clip(line: string, counterpart = ""): string {
  if (line.length <= MAX_LINE_LENGTH) return line;
  let alike = 0;
  while (alike < line.length && line[alike] === counterpart[alike]) alike += 1;
  const resume = alike - CONTEXT_CHARACTERS;
  const text =
    resume > CONTEXT_CHARACTERS ? `${line.slice(0, CONTEXT_CHARACTERS)}…${line.slice(resume)}` : line;
  return text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}…` : text;
}

export function compareBodies(first: Uint8Array, repeat: Uint8Array): Comparison {
  if (first.length === repeat.length && first.every((byte, index) => byte === repeat[index]))
    return "identical";
  const parts = diffArrays(linesOf(first), linesOf(repeat), { timeout: GIVE_UP_MS });
  if (!parts) return "too_different";
  if (!parts.some((part) => part.added || part.removed)) return "spelling";

  const lines = parts.flatMap(({ added, removed, value }, at): DiffLine[] => {
    const sign = added ? "+" : removed ? "-" : " ";
    const isSkipped = sign === " " && value.length > 2 * CONTEXT_LINES + 1;
    const shown = isSkipped ? [...value.slice(0, CONTEXT_LINES), "⋮", ...value.slice(-CONTEXT_LINES)] : value;
    const neighbour = sign === " " ? undefined : parts[added ? at - 1 : at + 1];
    const counterparts = neighbour?.added || neighbour?.removed ? neighbour.value : [];
    return shown.map((text, index) => ({ sign, text: clip(text, counterparts[index]) }));
  });
  return lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES), { sign: " ", text: "⋮ and more" }] : lines;
}
