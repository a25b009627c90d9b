import type { DeliveryDetail } from "@/lib/deliveries/schemas";
import { MASK } from "@/lib/ingest/mask";

/** Set by the client or on the way, so a copy must not repeat them. */
const TRANSPORT_HEADER =
  /^(host|connection|keep-alive|content-length|transfer-encoding|expect|accept-encoding|upgrade|x-forwarded-.*|x-landfall-.*)$/;
/** Anything else may be changed by a clipboard or a terminal. */
const SURVIVES_PASTING = /^[\n -~]*$/;
/** Linux refuses a single argument over 128 KiB. */
const MAX_ARGUMENT_LENGTH = 100_000;
const SLICE_BYTES = 8192;

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** One character for each byte. In slices, since megabytes taken a byte at a time would freeze the page. */
function latin1(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += SLICE_BYTES)
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + SLICE_BYTES));
  return text;
}

const asOctal = (byte: string) => `'"$(printf '\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}')"'`;
const quotedBytes = (bytes: string) => quoted(bytes).replace(/[^\n -~]/g, asOctal);

/** Any text as one argument of a POSIX shell command. */
export const shellWord = (text: string) =>
  /^[\w:./-]+$/.test(text) ? text : quotedBytes(latin1(new TextEncoder().encode(text)));

/** Header values are Latin-1, one character to a byte. */
const headerArgument = (name: string, value: string) =>
  quotedBytes(value === "" ? `${name};` : `${name}: ${value}`);

/** A POSIX shell command that sends the same headers and bytes again. Whatever is masked is left out. */
export function curlCommand(
  { url, query, headers }: Pick<DeliveryDetail, "url" | "query" | "headers">,
  body: Uint8Array,
): string {
  const parameters = query?.split("&").filter((parameter) => !parameter.includes(MASK)) ?? [];
  const target = parameters.length > 0 ? `${url}?${parameters.join("&")}` : url;
  const headerArguments = Object.entries(headers)
    .filter(([name, value]) => !TRANSPORT_HEADER.test(name) && value !== MASK)
    .map(([name, value]) => `-H ${headerArgument(name, value)}`);
  // With none, curl would add a form's content type.
  if (!("content-type" in headers)) headerArguments.push("-H 'content-type:'");
  const curl = (data: string) =>
    [`curl --globoff ${quoted(target)}`, ...headerArguments, data].join(" \\\n  ");

  const text = latin1(body);
  if (text.length <= MAX_ARGUMENT_LENGTH && SURVIVES_PASTING.test(text))
    return curl(`--data-raw ${quoted(text)}`);
  return `printf %s ${btoa(text)} | base64 --decode | ${curl("--data-binary @-")}`;
}
