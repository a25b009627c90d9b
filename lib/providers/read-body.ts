import type { HeaderMap, Provider, Reading, SourceConfig } from "./types";

const decoder = new TextDecoder();

/** Reads the job event in a body, authentic or not. Never throws. */
export function readBody(
  provider: Provider,
  body: Buffer,
  headers: HeaderMap,
  source: SourceConfig,
): Reading {
  const text = decoder.decode(body);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return { ok: false, reason: "invalid_json", rawEvent: null, jobId: null };
  }
  return provider.read(json, headers, source, text);
}
