import { readFileSync, statSync } from "node:fs";
import { parse, populate } from "dotenv";
import { bucketVariables } from "@/lib/common/file-settings";
import { SETTING_NAMES } from "./setting-names";

/** Node has read these before it runs any of our code. */
const READ_BY_NODE = ["NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA", "NODE_OPTIONS"];

/** In an app's file, these are most likely the app's own. */
const APPS_USE_TOO = /^(DATABASE_URL|PORT|HOST|\w+_API_KEY)$/;

/** In NAME=abc#def, a shell reads all of it and dotenv only abc: a secret would be cut short unnoticed. */
const CUT_BY_HASH = /^[^=]*=(#\S|\s*[^\s'"`#][^#]*(?<!\s)#)/;
/** dotenv makes something of any quotes, such as `a","b` of `"a","b"`. */
const STRAY_QUOTES = /^[^=]*=\s*(["'`])(?!((?!\1).)*\1\s*(#.*)?$)/;

function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(".env is not UTF-8 text: save it as UTF-8.");
  }
}

/**
 * dotenv skips a line that it cannot read, and lets a name's last line win even if that is blank. So Landfall's own
 * settings are read line by line. In an app's file, lines that are not Landfall's are not judged.
 */
export function readEnvFile(bytes: Uint8Array, { isAppsFile = false } = {}): Record<string, string> {
  const text = decode(bytes);
  const values = parse(text);
  const continuations = Object.values(values).flatMap((value) => value.split("\n").slice(1));
  const usesBucket =
    !isAppsFile && /^\s*s3:/i.test(process.env.LANDFALL_FILES ?? values.LANDFALL_FILES ?? "");
  const ownNames = [...SETTING_NAMES, ...(usesBucket ? Object.keys(bucketVariables.shape) : [])].filter(
    (name) => !(isAppsFile && APPS_USE_TOO.test(name)),
  );
  const own = new Map<string, { value: string; number: number }>();

  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const number = index + 1;
    const [name, value = ""] = Object.entries(parse(line))[0] ?? [];
    const isReadable =
      name || /^\s*(#|$)/.test(line) || continuations.includes(line.replace(/["'`]\s*(#.*)?$/, ""));
    if (!isReadable && !isAppsFile)
      throw new Error(`Line ${number} of .env is not NAME=value: correct it, or save the file as UTF-8.`);
    if (!name || !ownNames.includes(name)) continue;

    const where = `${name} on line ${number} of .env`;
    if (CUT_BY_HASH.test(line))
      throw new Error(`${where} contains #: put the value in single quotes, or a space before a comment.`);
    if (STRAY_QUOTES.test(line)) throw new Error(`${where} needs one pair of quotes around its whole value.`);
    const earlier = own.get(name);
    if (earlier && value.trim() && earlier.value !== value)
      throw new Error(`${where} has another value on line ${earlier.number}: remove one of them.`);
    if (value.trim()) own.set(name, { value, number });
    values[name] = own.get(name)?.value ?? "";
  }
  return values;
}

/** Adds the working folder's .env to the environment, which wins. */
export function loadEnvFile({ isAppsFile }: { isAppsFile: boolean }): void {
  if (!statSync(".env", { throwIfNoEntry: false })?.isFile()) return;
  const values = readEnvFile(readFileSync(".env"), { isAppsFile });
  const tooLate = READ_BY_NODE.find((name) => values[name] && process.env[name] === undefined);
  if (tooLate && !isAppsFile)
    throw new Error(`${tooLate} has no effect in .env: set it in the environment that starts Landfall.`);
  populate(process.env as Record<string, string>, values);
}
