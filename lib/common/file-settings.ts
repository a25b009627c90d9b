import { homedir } from "node:os";
import { resolve } from "node:path";
import { z } from "zod";

export const resolveFolder = (text: string) => resolve(text.replace(/^~(?=$|\/)/, homedir()));

export type StoreLocation = { folder: string } | { bucket: string; prefix: string };

const STORE_RULE = "must be a folder's path, s3://bucket/prefix, or off";
const SIZE_RULE = "must be a size with its unit, such as 500MB or 5GiB";
const FREE_RULE = "must be a size such as 2GiB, a share such as 5%, or both with a comma between";
const HOSTS_RULE =
  "must be host names or addresses with commas between, such as minio.internal,10.0.0.7:9000";

/** A setting that `read` understands. It returns undefined for anything else. */
const setting = <Value>(rule: string, read: (text: string) => Value | undefined) =>
  z.string().transform((text, context) => {
    const value = read(text);
    if (value !== undefined) return value;
    context.addIssue({ code: "custom", message: rule });
    return z.NEVER;
  });

function readLocation(text: string): StoreLocation | "off" | undefined {
  if (/^(off|false|no|none|disabled|0)$/i.test(text)) return "off";
  const [, bucket, path = ""] = /^s3:\/\/([\w.-]+)(\/[^?#]*)?$/i.exec(text) ?? [];
  const prefix = path.split("/").flatMap((part) => (part ? `${part}/` : []));
  if (bucket) return { bucket, prefix: prefix.join("") };
  // Each of these would otherwise make a folder of that name.
  return /^(on|true|yes|1|s3|[a-z][a-z\d]+:.*)$/i.test(text) ? undefined : { folder: resolveFolder(text) };
}

function readSize(text: string): number | undefined {
  const [, amount, prefix = "", binary] = /^(\d+(?:\.\d+)?)\s*(?:([kmgt])(i)?b?|b)?$/i.exec(text) ?? [];
  if (!amount) return undefined;
  const power = prefix ? "kmgt".indexOf(prefix.toLowerCase()) + 1 : 0;
  return Math.round(Number(amount) * (binary ? 1024 : 1000) ** power);
}

function readReserve(text: string): { bytes: number; share: number } | undefined {
  // In "1,5GB" the comma is a decimal point.
  if (/\d,\d/.test(text)) return undefined;
  const reserve = { bytes: 0, share: 0 };
  for (const part of text.split(/\s*,\s*/)) {
    const percent = /^(\d\d?(?:\.\d+)?|100)\s*%$/.exec(part)?.[1];
    const bytes = readSize(part);
    if (percent) reserve.share = Number(percent) / 100;
    else if (bytes === undefined) return undefined;
    else reserve.bytes = bytes;
  }
  return reserve;
}

/** Each as a URL spells it, with its port if it was given one. */
function readHosts(text: string): string[] | undefined {
  const hosts = (text.match(/[^\s,;]+/g) ?? []).map((entry) => {
    const host = entry.replace(/^https?:\/\/|\/$/gi, "");
    const url = URL.parse(`http://${z.regexes.ipv6.test(host) ? `[${host}]` : host}`);
    const port = /^(?:\[.*\]|[^:]*)(:\d+)$/.exec(host)?.[1] ?? "";
    return url && !/[*/@?#]/.test(host) ? url.hostname + port : "";
  });
  return hosts.includes("") ? undefined : hosts;
}

export const fileSettings = {
  LANDFALL_FILES: setting(STORE_RULE, readLocation).optional(),
  LANDFALL_FILES_PRIVATE_HOSTS: setting(HOSTS_RULE, readHosts).default([]),
  LANDFALL_FILES_MAX_SIZE: setting(SIZE_RULE, (text) => readSize(text) || undefined).prefault("5GiB"),
  LANDFALL_FILES_MIN_FREE: setting(FREE_RULE, readReserve).prefault("2GiB,5%"),
};
