import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathOf } from "./programs";
import { freePort, until } from "./waiting";

const [USER, PASSWORD] = ["landfall-tests", "a-password-for-tests"];

/** A real S3 server on loopback with one empty bucket. `env` leads the AWS SDK to it, and nowhere else. */
export async function startMinio(bucket = "outputs") {
  const folder = mkdtempSync(join(tmpdir(), "landfall-minio-"));
  mkdirSync(join(folder, "data", bucket), { recursive: true });
  const address = `127.0.0.1:${await freePort()}`;
  const child = spawn(pathOf("minio"), ["server", "--quiet", "--address", address, join(folder, "data")], {
    stdio: ["ignore", "ignore", "pipe"],
    env: {
      PATH: process.env.PATH,
      HOME: folder,
      MINIO_ROOT_USER: USER,
      MINIO_ROOT_PASSWORD: PASSWORD,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
      MINIO_CALLHOME_ENABLE: "off",
      // It then sets less memory aside, and takes a folder on the system's disk.
      MINIO_CI_CD: "on",
    } as any,
  });
  let output = "";
  child.stderr.on("data", (chunk) => (output += chunk));
  const exited = once(child, "exit");
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  await until(async () => {
    if (child.exitCode !== null) throw new Error(`MinIO did not start: ${output}`);
    return (await fetch(`http://${address}/minio/health/cluster`).catch(() => null))?.ok;
  }, 120_000);

  return {
    bucket,
    env: {
      AWS_ENDPOINT_URL: `http://${address}`,
      AWS_ENDPOINT_URL_S3: "",
      AWS_REGION: "us-east-1",
      AWS_ACCESS_KEY_ID: USER,
      AWS_SECRET_ACCESS_KEY: PASSWORD,
      AWS_SESSION_TOKEN: "",
      AWS_PROFILE: "",
      AWS_CONFIG_FILE: join(folder, "none"),
      AWS_EC2_METADATA_DISABLED: "true",
    },
    async stop() {
      kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type Minio = Awaited<ReturnType<typeof startMinio>>;
