import { z } from "zod";

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full", "no-verify"];

/** Only the query is parsed, because a socket's URL has no host, which the URL parser refuses. */
export const parametersOf = (url: string) => new URLSearchParams(/\?.*/.exec(url)?.[0]);

export function withParameters(url: string, changes: Record<string, string | null>): string {
  const parameters = parametersOf(url);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) parameters.delete(name);
    else parameters.set(name, value);
  }
  return `${url.split("?")[0]}?${parameters}`;
}

/** A space, and a % that starts no readable escape, can only stand for themselves. */
function escapeStrays(url: string): string {
  return url.replace(/(%[0-9a-f]{2})+|[% ]/gi, (text) => {
    try {
      return decodeURIComponent(text) === text ? encodeURIComponent(text) : text;
    } catch {
      return encodeURIComponent(text);
    }
  });
}

/** Left alone, the driver takes every mode for verify-full, and `system` for a file's name. */
function withSslModesOfPsql(url: string): string {
  const { sslmode = "", sslrootcert } = Object.fromEntries(parametersOf(url));
  if (sslrootcert === "system") return withParameters(url, { sslmode: "verify-full", sslrootcert: null });
  // With no authority named, any public certificate would pass, so the host's name is checked as well.
  if (sslmode === "verify-ca" && !sslrootcert) return withParameters(url, { sslmode: "verify-full" });
  const differs = ["prefer", "require", "verify-ca"].includes(sslmode);
  return differs ? withParameters(url, { uselibpqcompat: "true" }) : url;
}

/** Gives a URL that the driver reads as its author meant it. Reading that again changes nothing. */
export const databaseUrlSchema = z
  .string()
  .regex(/^postgres(ql)?:\/\//i, { error: "must start with postgresql://", abort: true })
  .transform(escapeStrays)
  .refine(
    (url) => !url.includes("#") && URL.canParse(url.replace("@/", "@localhost/")),
    "is not a valid URL (percent-encode any #, / or ? in its password)",
  )
  .refine(
    (url) => SSL_MODES.includes(parametersOf(url).get("sslmode") || "disable"),
    "has an unknown sslmode: use verify-full, require or disable",
  )
  .transform(withSslModesOfPsql);
