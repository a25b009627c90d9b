import { z } from "zod";

const RULE =
  "must be like http://host:3128 or http://user:password@host:3128, with the password percent-encoded";

/** No message quotes the value, since it may hold a password. */
const proxyUrl = z.string().transform((text, context) => {
  // Like curl, take a bare host:port as http.
  const url = /\s/.test(text) ? null : URL.parse(/^\w+:?\//.test(text) ? text : `http://${text}`);
  if (url && /^https?:$/.test(url.protocol) && url.pathname === "/" && !url.search && !url.hash) return url;
  context.addIssue({ code: "custom", message: RULE });
  return z.NEVER;
});

export const proxyVariables = z.object({
  HTTP_PROXY: proxyUrl.optional(),
  http_proxy: proxyUrl.optional(),
  HTTPS_PROXY: proxyUrl.optional(),
  https_proxy: proxyUrl.optional(),
  NO_PROXY: z.string().optional(),
  no_proxy: z.string().optional(),
});

export type ProxyVariables = z.output<typeof proxyVariables>;
