/** The JSON objects of which a job's metadata must contain one. Someone who types 42 means the number as much as the text. */
export function metadataSpellings(key: string, value: string): string[] {
  const isLiteral = /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(value);
  return [JSON.stringify(value), ...(isLiteral ? [value] : [])].map(
    (json) => `{${JSON.stringify(key)}:${json}}`,
  );
}
