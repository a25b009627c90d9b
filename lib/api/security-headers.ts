const EVERYWHERE = {
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  // Page addresses hold job ids and one-time tokens, and previews load from providers.
  "referrer-policy": "no-referrer",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

/** A reply that is opened in a tab, such as a delivery's body, can run nothing. */
const API_HEADERS = {
  ...EVERYWHERE,
  "content-security-policy":
    "default-src 'none'; img-src 'self'; media-src 'self'; frame-ancestors 'none'; sandbox",
};

/** Outputs come from providers over https, and from the demo's simulators over loopback. */
const PREVIEWS = "'self' https: http://127.0.0.1:* http://localhost:*";

export function pagePolicy(nonce: string): string {
  // The development server evaluates source maps and adds styles without a nonce.
  const isDev = process.env.NODE_ENV === "development";
  return [
    "default-src 'none'",
    `script-src 'nonce-${nonce}' 'strict-dynamic'${isDev ? " 'unsafe-eval'" : ""}`,
    `style-src 'self' ${isDev ? "'unsafe-inline'" : `'nonce-${nonce}'`}`,
    // React renders the style prop as an attribute, which cannot carry a nonce.
    "style-src-attr 'unsafe-inline'",
    `img-src data: ${PREVIEWS}`,
    `media-src ${PREVIEWS}`,
    "font-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}

export function pageHeaders(policy: string, isHttps: boolean): Record<string, string> {
  return {
    ...EVERYWHERE,
    "content-security-policy": policy,
    "permissions-policy": "camera=(), microphone=(), geolocation=()",
    ...(isHttps && { "strict-transport-security": "max-age=15552000" }),
  };
}

/** A header that the route has set itself stays. */
export function withApiHeaders(response: Response): Response {
  for (const [name, value] of Object.entries(API_HEADERS)) {
    if (!response.headers.has(name)) response.headers.set(name, value);
  }
  return response;
}
