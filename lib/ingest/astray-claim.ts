import { providers } from "@/lib/providers/registry";
import type { HeaderMap, Reading } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";

const decoder = new TextDecoder();

const UNCONFIGURED = Object.values(providers).map((provider) => ({
  provider,
  secrets: [],
  settings: {},
  apiUrl: null,
}));

/**
 * What a body sent to an unknown slug claims. It is read as each source would read it, and then as each
 * provider would. A signed one is read only by those that sign that way. Never throws.
 */
export function readAstray(body: Buffer, headers: HeaderMap, sources: Source[]): Reading | undefined {
  const text = decoder.decode(body);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return undefined;
  }
  const readers = [...sources, ...UNCONFIGURED];
  const signers = readers.filter(({ provider }) => provider.isSigned(headers));
  let partial: Reading | undefined;
  for (const reader of signers.length > 0 ? signers : readers) {
    const reading = reader.provider.read(json, headers, reader, text);
    if (reading.ok) return reading;
    if (reading.jobId) partial ??= reading;
  }
  return partial;
}
