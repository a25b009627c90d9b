import { z } from "zod";

function problemWith(text: string): string | undefined {
  if (!/^https?:\/\//i.test(text)) return "must start with http:// or https://";
  if (!URL.canParse(text)) return "is not a valid URL";
  const url = new URL(text);
  if (url.username || url.password) return "must not contain a user name or password";
  if (url.search || url.hash) return `must be an origin only, such as ${url.origin}, without ? or #`;
  const path = url.pathname.replace(/\/+$/, "");
  if (path) return `must be an origin only: use ${url.origin}, without ${path}`;
}

/** Scheme, host and port, returned with no final slash. */
export const originSchema = z
  .string()
  .trim()
  .transform((text, context) => {
    const message = problemWith(text);
    if (!message) return new URL(text).origin;
    context.addIssue({ code: "custom", message });
    return z.NEVER;
  });
