import { readFileSync, statSync } from "node:fs";
import { parse, populate } from "dotenv";

/** In NAME=abc#def, a shell reads all of it and dotenv only abc: a secret would be cut short unnoticed. */
const AMBIGUOUS_HASH =
  /^\s*(?:export )?(LANDFALL_\w+|\w+_(?:WEBHOOK_SECRET|API_KEY)|DATABASE_URL)[ \t]*=[ \t]*[^\s'"`#][^\n#]*(?<!\s)#/m;

/** Adds the working folder's .env to the environment, which wins. */
export function loadEnvFile(): void {
  if (!statSync(".env", { throwIfNoEntry: false })?.isFile()) return;
  const text = readFileSync(".env", "utf8");
  const name = AMBIGUOUS_HASH.exec(text)?.[1];
  if (name)
    throw new Error(
      `${name} in .env contains #: put the value in single quotes, or a space before a comment.`,
    );
  populate(process.env as Record<string, string>, parse(text));
}
