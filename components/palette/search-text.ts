const WRAPPING = /[\s\p{Cf}"'`\p{Pi}\p{Pf}<>,;]/u;

/** What is meant by typed or pasted text: an id copied from a log or a message comes with quotes and commas. */
export function searchText(typed: string): string {
  const letters = [...typed];
  const isContent = (letter: string) => !WRAPPING.test(letter);
  // The closing quote of customer:"acme inc" belongs to its value.
  if (/^\s*\w[^:]*:\s*["“]/.test(typed)) return typed.trim();
  return letters.slice(letters.findIndex(isContent), letters.findLastIndex(isContent) + 1).join("");
}
