/** Text from outside, made safe for Postgres and cut to `maxLength` UTF-16 units. */
export function cleanText(text: string, maxLength: number): string {
  // Cutting comes before mending, because a cut can split a surrogate pair.
  return text.replaceAll("\0", "").slice(0, maxLength).toWellFormed();
}

/** Ends a message from elsewhere with one full stop. */
export const asSentence = (text: string) => text.replace(/\.?$/, ".");
