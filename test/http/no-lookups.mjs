// Preloaded or imported by the proxy tests, so that no name is really looked up: loopback.test is 127.0.0.1, and
// every other name is unknown.
import dns from "node:dns/promises";
import { syncBuiltinESMExports } from "node:module";

dns.lookup = async (name) => {
  if (name === "loopback.test") return [{ address: "127.0.0.1", family: 4 }];
  throw Object.assign(new Error(`No address for ${name}`), { code: "ENOTFOUND" });
};
syncBuiltinESMExports();
