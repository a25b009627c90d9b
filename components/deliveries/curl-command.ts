import type { DeliveryDetail } from "@/lib/deliveries/schemas";
import { MASK } from "@/lib/ingest/mask";

/** Set by the client or on the way, so a copy must not repeat them. */
const TRANSPORT_HEADER =
  /^(host|connection|keep-alive|content-length|transfer-encoding|expect|accept-encoding|upgrade|x-forwarded-.*|x-landfall-.*)$/;
/** Anything else may be changed by a clipboard or a terminal. */
const SURVIVES_PASTING = /^[\n -~]*$/;
/** Linux refuses a single argument over 128 KiB. */
const MAX_ARGUMENT_LENGTH = 100_000;

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** Header values are Latin-1, one character to a byte. */
function headerArgument(name: string, value: string): string {
  if (value === "") return quoted(`${name};`);
  const asOctal = (byte: string) => `'"$(printf '\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}')"'`;
  return quoted(`${name}: ${value}`).replace(/[^ -~]/g, asOctal);
}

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

  const text = Array.from(body, (byte) => String.fromCharCode(byte)).join("");
  if (text.length <= MAX_ARGUMENT_LENGTH && SURVIVES_PASTING.test(text))
    return curl(`--data-raw ${quoted(text)}`);
  return `printf %s ${btoa(text)} | base64 --decode | ${curl("--data-binary @-")}`;
}
