import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathOf } from "./programs";

/** Writes a self-signed certificate and its key into the folder, and returns their paths. */
export function makeCertificate(folder: string, subjectAltName: string) {
  const files = { key: join(folder, "server.key"), cert: join(folder, "server.crt") };
  const request = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=${subjectAltName}`;
  execFileSync(pathOf("openssl"), [...request.split(" "), "-keyout", files.key, "-out", files.cert], {
    stdio: "pipe",
  });
  return files;
}
