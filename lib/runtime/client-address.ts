import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";

/**
 * Leaves in `headers` only what may be believed about the sender. Of a forwarded-for list only the last entry
 * counts: our proxy wrote that one, and the client could have written the rest.
 */
export function vouchForClient(
  headers: IncomingHttpHeaders,
  socketAddress: string | undefined,
  trustProxy: boolean,
): void {
  if (!trustProxy) {
    for (const name of Object.keys(headers)) {
      if (name.startsWith("x-forwarded-") || name === "forwarded" || name === "x-real-ip")
        delete headers[name];
    }
  }
  const forwarded = String(headers["x-forwarded-for"]).split(",").at(-1)?.trim() ?? "";
  headers["x-landfall-client-address"] = isIP(forwarded) ? forwarded : socketAddress;
}
