/** The ways in which common serializers write the same JSON. */

export const MAX_REFORMATTED_BYTES = 1024 * 1024;
/** Indenting a deeply nested body makes it grow with the square of its depth. */
const MAX_LAYOUT_LENGTH = 4 * MAX_REFORMATTED_BYTES;

/** With more numbers than this, those under one name are taken to be spelled alike. */
const MAX_NUMBERS_TRIED_APART = 8;

const LAYOUTS = [
  { name: "in compact form", colon: ":", comma: ",", indent: "" },
  { name: "on one line with spaces", colon: ": ", comma: ", ", indent: "" },
  { name: "indented by two spaces", colon: ": ", comma: ",", indent: "  " },
  { name: "indented by four spaces", colon: ": ", comma: ",", indent: "    " },
  { name: "indented by tabs", colon: ": ", comma: ",", indent: "\t" },
];

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]:,]|[^\s{}[\]:,"]+/g;
const isString = (token: string) => token.startsWith('"');
const isNumber = (token: string) => /^[\d-]/.test(token);
const isOpening = (token?: string) => token === "{" || token === "[";
const isClosing = (token?: string) => token === "}" || token === "]";

function layOut(tokens: string[], { colon, comma, indent }: (typeof LAYOUTS)[number]): string | null {
  let text = "";
  let depth = 0;
  let previous: string | undefined;
  for (const token of tokens) {
    if (isClosing(token)) depth--;
    const startsLine = previous === "," || isOpening(previous) !== isClosing(token);
    if (indent && startsLine) text += `\n${indent.repeat(depth)}`;
    text += token === ":" ? colon : token === "," ? comma : token;
    if (text.length > MAX_LAYOUT_LENGTH) return null;
    if (isOpening(token)) depth++;
    previous = token;
  }
  return text;
}

const unicodeEscape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
const plain = (token: string) =>
  isString(token) && !token.includes("\\") ? token : JSON.stringify(JSON.parse(token));
const ascii = (token: string) => plain(token).replace(/[\x80-\uffff]/g, unicodeEscape);

/** As it came; then as JavaScript, Python, PHP (two ways), Go and Jackson spell a string. */
const STRING_SPELLINGS: ((token: string) => string)[] = [
  (token) => token,
  plain,
  ascii,
  (token) => ascii(token).replaceAll("/", "\\/"),
  (token) => plain(token).replaceAll("/", "\\/"),
  (token) => plain(token).replace(/[<>&\u2028\u2029]/g, unicodeEscape),
  (token) =>
    plain(token).replace(/[\x80-\uffff]/g, (unit) => `\\u${unicodeEscape(unit).slice(2).toUpperCase()}`),
];

/** A number as a language with a float type writes it: `5.0` for 5, and `5e-06` for 0.000005. */
function asFloat(token: string): string {
  if (/^-?\d+$/.test(token)) return `${token}.0`;
  const value = Number(token);
  return value !== 0 && Math.abs(value) < 1e-4 ? value.toExponential().replace(/e-(\d)$/, "e-0$1") : token;
}

/** The places of the numbers that may have been floats, in groups that change together. */
function floatGroups(tokens: string[]): number[][] {
  const byName = new Map<string | undefined, number[]>();
  let name: string | undefined;
  for (const [at, token] of tokens.entries()) {
    if (token === ":") name = tokens[at - 1];
    if (!isNumber(token) || asFloat(token) === token) continue;
    if (!byName.has(name)) byName.set(name, []);
    byName.get(name)?.push(at);
  }
  const groups = [...byName.values()];
  const places = groups.flat();
  return places.length > MAX_NUMBERS_TRIED_APART ? groups : places.map((at) => [at]);
}

function* choices<Item>(items: Item[], size: number, from = 0): Generator<Item[]> {
  if (size === 0) return yield [];
  for (let first = from; first + size <= items.length; first++) {
    for (const rest of choices(items, size - 1, first + 1)) yield [items[first] as Item, ...rest];
  }
}

/** Nothing in a `5` shows whether it was `5.0`, so all are tried as floats, then each one, each two, and so on. */
function* numberSpellings(tokens: string[]): Generator<(token: string, at: number) => string> {
  yield (token) => token;
  if (tokens.some((token) => isNumber(token) && plain(token) !== token)) yield plain;
  const groups = floatGroups(tokens);
  if (groups.length > 0) yield asFloat;
  for (let size = 1; size < groups.length; size++) {
    for (const chosen of choices(groups, size)) {
      const floats = new Set(chosen.flat());
      yield (token, at) => (floats.has(at) ? asFloat(token) : token);
    }
  }
}

function stringSpellings(tokens: string[]): string[][] {
  const spellings = STRING_SPELLINGS.map((spell) =>
    tokens.map((token) => (isString(token) ? spell(token) : token)),
  );
  return [...new Map(spellings.map((spelling) => [spelling.join(""), spelling])).values()];
}

function jsonText(body: Buffer): string | null {
  if (body.length > MAX_REFORMATTED_BYTES) return null;
  const text = new TextDecoder().decode(body);
  try {
    JSON.parse(text);
    return text;
  } catch {
    return null;
  }
}

/** Likeliest first, and possibly very many. None for a body that is not JSON, or is too large. */
export function* serializationsOf(body: Buffer): Generator<{ text: string; layout: string }> {
  const tokens = jsonText(body)?.match(TOKEN);
  if (!tokens) return;
  const spellings = stringSpellings(tokens);
  for (const spellNumber of numberSpellings(tokens)) {
    for (const spelling of spellings) {
      const spelled = spelling.map((token, at) => (isNumber(token) ? spellNumber(token, at) : token));
      for (const layout of LAYOUTS) {
        const text = layOut(spelled, layout);
        if (text === null) continue;
        yield { text, layout: layout.name };
        yield { text: `${text}\n`, layout: layout.name };
      }
    }
  }
}
