import { stringify } from "csv-stringify/sync";

/** Spreadsheets run a cell that starts like a formula, some of them even after spaces. */
const asText = (cell: string) => (/^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(cell) ? `'${cell}` : cell);

/** CSV in which no cell, and no heading, can be run as a formula. */
export function writeCsv(
  records: unknown[][],
  { columns, header, bom }: { columns: string[]; header: boolean; bom: boolean },
): string {
  return stringify(header ? [columns, ...records] : records, {
    bom,
    // Where the separator is a semicolon or a tab, a formula could otherwise start inside a cell.
    quoted_match: /[;\t\r]/,
    cast: { boolean: String, string: asText },
  });
}
