import { parse } from "csv-parse/browser/esm/sync";

export interface PastedIds {
  ids: string[];
  /** Words that do not look like ids, in case one is. */
  leftOut: string[];
  /** The sources named by rows of a table that were left out for not being the chosen source's. */
  otherSources: string[];
}

/** White space, list punctuation in Latin and CJK forms, quotes of any shape, brackets, and invisible characters. */
const SEPARATORS = /[\s,;|=，；、"'`\p{Pi}\p{Pf}[\]{}()<>\p{Cf}]+/u;
/** Bullets and numbering at the start of a line. */
const LIST_MARKER = /^[ \t]*(?:[-*•]|\d+[.)])[ \t]+(?=\S)/;

/** What an id is called in a heading or a log, from the surest name to the least sure. */
const ID_NAMES = [
  "job[ _-]?id",
  "(?:run|prediction|generation|batch)[ _-]?id",
  "job",
  "request[ _-]?id",
  "id",
];
const HEADINGS = ID_NAMES.map((name) => new RegExp(`^${name}s?$`, "i"));
const LABELS = ID_NAMES.map(
  (name) => new RegExp(`(?<![\\w-])${name}\\\\?["']?\\s*[:=]\\s*\\\\?["']?(\\w(?:[\\w.:-]*\\w)?)`, "gi"),
);

const wordsOf = (line: string) => line.replace(LIST_MARKER, "").split(SEPARATORS).filter(Boolean);
const isTime = (word: string) => /^(\d{4}-\d\d-\d\d(T[\d:.+Z-]+)?|\d\d?:\d\d[\d:.]*Z?)$/.test(word);
const isPlainWord = (word: string) => /^(\p{L}{1,19}[.:!?]*|[^\p{L}\d]+)$/u.test(word) || isTime(word);

/** As providers make them: a prefix or a long random part, where a model, a number or an error code has neither. */
const looksGenerated = (word: string) =>
  /^[\w-]+$/.test(word) &&
  !isTime(word) &&
  /[a-z]/i.test(word) &&
  (/[a-z\d]{20}/i.test(word) || (/\d/.test(word) && /_|[a-z\d]{8}/i.test(word)));

/** The id column of a table that has a heading for it, such as Landfall's own CSV. */
function fromTable(text: string, source: string): PastedIds | undefined {
  for (const delimiter of ["\t", ",", ";", "|"]) {
    const rows = parse(text, {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_quotes: true,
      relax_column_count: true,
      skip_records_with_error: true,
    }).map((row) => row.map((cell) => cell.replace(/\p{Cf}/gu, "").trim()));
    for (const heading of HEADINGS) {
      const top = rows.findIndex((row) => row.some((cell) => heading.test(cell)));
      const headings = rows[top];
      if (
        !headings ||
        rows
          .slice(0, top + 1)
          .flat()
          .some(looksGenerated)
      )
        continue;
      const column = headings.findIndex((cell) => heading.test(cell));
      const sourceColumn = headings.findIndex((cell) => /^source$/i.test(cell));
      const body = rows
        .slice(top + 1)
        .filter((row) => /[\p{L}\d]/u.test(row[column] ?? "") && !heading.test(row[column] ?? ""));
      const isOwn = (row: string[]) => !row[sourceColumn] || row[sourceColumn].toLowerCase() === source;
      // The apostrophe is how a cell is kept from being read as a formula.
      const cells = body.filter(isOwn).map((row) => (row[column] ?? "").replace(/^'(?=[=+@-])/, ""));
      const isList = headings.length === 1 && body.some((row) => wordsOf(row.join(" "))[0] !== row.join(" "));
      if (body.length === 0 || isList) continue;
      const otherSources = body.filter((row) => !isOwn(row)).map((row) => row[sourceColumn] ?? "");
      return { ids: cells, leftOut: [], otherSources };
    }
  }
}

function idsInLine(line: string): string[] {
  for (const label of LABELS) {
    const labelled = [...line.matchAll(label)]
      .map((match) => match[1] ?? "")
      .filter((id) => !isPlainWord(id));
    if (labelled.length > 0) return labelled;
  }
  const words = wordsOf(line);
  // The end of a path or a sentence may be an id.
  const bare = words.map((word) => word.replace(/[.:!?/]+$/, "").replace(/^.*\/([^/?#]*).*$/, "$1"));
  const generated = bare.filter(looksGenerated);
  const isList = !words.some((word) => isPlainWord(word) || word.includes("/"));
  return isList && generated.length === 0 ? words : generated;
}

function fromLines(text: string): PastedIds {
  const lines = text.split(/[\r\n]+/);
  const [first = [], ...rest] = lines.filter((line) => line.trim()).map(idsInLine);
  const isHeading =
    !first.some((word) => /\d/.test(word) || looksGenerated(word)) && rest.flat().some(looksGenerated);
  const ids = [...(isHeading ? [] : first), ...rest.flat()];
  const taken = new Set(ids);
  return { ids, leftOut: lines.flatMap(wordsOf).filter((word) => !taken.has(word)), otherSources: [] };
}

/** The distinct job ids in text pasted from a spreadsheet, a log, a message or JSON, in their order. */
export function parseIds(text: string, source: string): PastedIds {
  const { ids, leftOut, otherSources } = fromTable(text, source) ?? fromLines(text);
  return { ids: [...new Set(ids)], leftOut: [...new Set(leftOut)], otherSources: [...new Set(otherSources)] };
}
