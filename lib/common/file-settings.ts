import { homedir } from "node:os";
import { resolve } from "node:path";
import { z } from "zod";
import { secretText } from "./secret-text";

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
  if (bucket)
    return prefix.some((part) => /^\.\.?\/$/.test(part)) ? undefined : { bucket, prefix: prefix.join("") };
  // Each of these would otherwise make a folder of that name.
  const isMistake = /^(on|true|yes|enabled|1|s3)$|^([a-z][a-z\d]+:|s3\/\/|\$)|\s#/i.test(text);
  return isMistake ? undefined : { folder: resolveFolder(text) };
}

function readSize(text: string): number | undefined {
  const [, amount, prefix = "", binary] = /^(\d+(?:\.\d+)?)\s*(?:([kmgt])(i)?b?|b)?$/i.exec(text) ?? [];
  // A small number alone was hardly meant as bytes.
  if (!amount || (amount === text && Number(amount) > 0 && Number(amount) < 1e6)) return undefined;
  const power = prefix ? "kmgt".indexOf(prefix.toLowerCase()) + 1 : 0;
  return Math.round(Number(amount) * (binary ? 1024 : 1000) ** power);
}

function readReserve(text: string): { bytes: number; share: number } | undefined {
  // In "1,5GB" the comma is a decimal point.
  if (/\d,\d/.test(text)) return undefined;
  const reserve: { bytes?: number; share?: number } = {};
  for (const part of text.split(/\s*,\s*/)) {
    const percent = /^(\d\d?(?:\.\d+)?|100)\s*%$/.exec(part)?.[1];
    const [name, value] = percent
      ? (["share", Number(percent) / 100] as const)
      : (["bytes", readSize(part)] as const);
    if (value === undefined || name in reserve) return undefined;
    reserve[name] = value;
  }
  return { bytes: 0, share: 0, ...reserve };
}

/** Each as a URL spells it, with its port if it was given one. */
function readHosts(text: string): string[] | undefined {
  const hosts = (text.match(/[^\s,;]+/g) ?? []).map((entry) => {
    const host = entry.replace(/^https?:\/\/|\/$/gi, "");
    const url = URL.parse(`http://${z.regexes.ipv6.test(host) ? `[${host}]` : host}`);
    const port = /^(?:\[.*\]|[^:]*):(\d+)$/.exec(host)?.[1];
    return url && !/[*/\\@?#"']/.test(host) ? url.hostname + (port ? `:${Number(port)}` : "") : "";
  });
  return hosts.includes("") ? undefined : hosts;
}

export const fileSettings = {
  LANDFALL_FILES: setting(STORE_RULE, readLocation).optional(),
  LANDFALL_FILES_PRIVATE_HOSTS: setting(HOSTS_RULE, readHosts).default([]),
  LANDFALL_FILES_MAX_SIZE: setting(SIZE_RULE, (text) => readSize(text) || undefined).prefault("5GiB"),
  LANDFALL_FILES_MIN_FREE: setting(FREE_RULE, readReserve).prefault("2GiB,5%"),
};

const ENDPOINT_RULE = "must be a URL that starts with http:// or https://, such as https://s3.example.com";

const endpoint = setting(ENDPOINT_RULE, (text) =>
  /^https?:\/\/[^\s?#@]+$/i.test(text) ? URL.parse(text)?.href.replace(/\/+$/, "") : undefined,
).optional();
const region = z
  .string()
  .regex(/^[a-z\d-]+$/i, "must be a region's code, such as eu-west-1")
  .optional();

/** Those of the AWS SDK's variables that people type in. */
export const bucketVariables = z
  .object({
    AWS_ENDPOINT_URL: endpoint,
    AWS_ENDPOINT_URL_S3: endpoint,
    AWS_REGION: region,
    AWS_DEFAULT_REGION: region,
    AWS_PROFILE: z.string().optional(),
    AWS_ACCESS_KEY_ID: secretText.optional(),
    AWS_SECRET_ACCESS_KEY: secretText.optional(),
    AWS_SESSION_TOKEN: z.string().optional(),
  })
  .refine((given) => !given.AWS_ACCESS_KEY_ID === !given.AWS_SECRET_ACCESS_KEY, {
    path: ["AWS_ACCESS_KEY_ID"],
    message: "and AWS_SECRET_ACCESS_KEY must be set together",
  });
