import { z } from "zod";

/** A shell or `.env` takes quotes off, but `docker --env-file` and a paste into a form keep them. */
export const isQuoted = (text: string) => /^["'`‘’“”„].*["'`‘’“”]$/s.test(text);
export const QUOTES_RULE = "is wrapped in quotes: enter it without them";

/** What holds for every secret, key and token, whether it comes from the environment, the API or a command. */
export const secretText = z
  .string()
  .trim()
  .max(1024, "may have 1024 characters at most")
  .refine((text) => !isQuoted(text), QUOTES_RULE)
  .refine((text) => !/\s#/.test(text), "has a comment after it: enter it alone")
  .refine(
    (text) => !/[\p{Cc}\p{Cf}\uFFFD]/u.test(text),
    "has a line break or an invisible character in it: copy it again",
  );

/** A secret that goes into an Authorization header. */
export const keyText = secretText.regex(
  /^[!-~]*$/,
  "must be ASCII with no spaces; enter the key alone, without Bearer",
);
