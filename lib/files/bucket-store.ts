import { Readable } from "node:stream";
import { S3 } from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import { bucketEnvironment, settings } from "@/lib/common/settings";
import { asSentence } from "@/lib/common/text";
import { failureOf, openStream } from "@/lib/http/client";
import type { Store } from "./store";

const TIMEOUT_MS = 60_000;
/** S3's own limits. */
const SMALLEST_PART_BYTES = 5 * 2 ** 20;
const MOST_PARTS = 10_000;

const ADVICE: Record<string, string> = {
  CredentialsProviderError: "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
  InvalidAccessKeyId: "Check AWS_ACCESS_KEY_ID, and AWS_ENDPOINT_URL unless the bucket is at Amazon.",
  SignatureDoesNotMatch: "Check AWS_SECRET_ACCESS_KEY.",
  AuthorizationHeaderMalformed: "Check AWS_REGION.",
  NoSuchBucket: "Create it, or check LANDFALL_FILES.",
  AccessDenied: "The credentials must allow listing the bucket, and reading, writing and deleting in it.",
};

interface SignedRequest extends Record<"method" | "protocol" | "hostname" | "path", string> {
  port?: number;
  query?: Record<string, string | string[] | null>;
  headers: Record<string, string>;
  body?: Uint8Array | string;
}

/** The SDK's requests go through Landfall's own client, which has the proxy and the time limits. */
async function handle({ method, protocol, hostname, port, path, query, headers, body }: SignedRequest) {
  const pairs = Object.entries(query ?? {}).map(
    ([name, value]) => `${name}=${encodeURIComponent(String(value ?? ""))}`,
  );
  const target = {
    origin: `${protocol}//${hostname}${port ? `:${port}` : ""}`,
    pathname: path,
    search: pairs.length > 0 ? `?${pairs.join("&")}` : "",
  };
  const response = await openStream(target, { method, headers, body, timeoutMs: TIMEOUT_MS }).catch(
    (cause) => {
      // The SDK tries again after a closed connection only if it has Node's code for one.
      const code = cause.code === "UND_ERR_SOCKET" ? "ECONNRESET" : cause.code;
      throw Object.assign(new Error(`${failureOf(cause).message} (${target.origin})`), { code });
    },
  );
  return { response };
}

function withAdvice(error: Error & { Code?: string; $metadata?: { httpStatusCode?: number } }): never {
  const [advice, status] = [ADVICE[error.name], error.$metadata?.httpStatusCode];
  if (advice) error.message = `${asSentence(error.message)} ${advice}`;
  else if (status && !error.Code)
    error.message = `The server answered ${status}, with no S3 error to say why.`;
  throw error;
}

function unlessAbsent(error: Error): null {
  if (!["NoSuchKey", "NotFound", "InvalidRange"].includes(error.name)) throw error;
  return null;
}

/** The SDK reads the environment itself, and takes each value just as it finds it. */
function tidyEnvironment(): void {
  for (const [name, value] of Object.entries(bucketEnvironment())) {
    if (value) process.env[name] = value;
    else delete process.env[name];
  }
  // It speaks of later releases of the SDK, and would break into the log.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
}

export function bucketStore({ bucket: Bucket, prefix }: { bucket: string; prefix: string }): Store {
  tidyEnvironment();
  const { AWS_REGION, AWS_DEFAULT_REGION, AWS_ENDPOINT_URL, AWS_ENDPOINT_URL_S3 } = process.env;
  const client = new S3({
    region: AWS_REGION || AWS_DEFAULT_REGION || "us-east-1",
    followRegionRedirects: true,
    // Other servers than Amazon's seldom have a host name for each bucket, or its newer checksums.
    forcePathStyle: Boolean(AWS_ENDPOINT_URL || AWS_ENDPOINT_URL_S3),
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    expectContinueHeader: false,
    requestHandler: { handle, updateHttpClientConfig() {}, httpHandlerConfigs: () => ({}) },
  });
  client.middlewareStack.add((next) => (call) => next(call).catch(withAdvice), { step: "initialize" });
  const at = (key: string) => ({ Bucket, Key: prefix + key });

  return {
    name: `s3://${Bucket}/${prefix}`.replace(/\/$/, ""),

    async write(key, body, ContentType) {
      const partSize = Math.max(SMALLEST_PART_BYTES, Math.ceil(settings().maxFileBytes / MOST_PARTS));
      const Body = Readable.from(body, { objectMode: false });
      await new Upload({ client, params: { ...at(key), Body, ContentType }, partSize, queueSize: 2 }).done();
    },

    async read(key, { range, bytes } = {}) {
      const Range = range && `bytes=${range.start}-${range.end}`;
      const object = await client.getObject({ ...at(key), Range }).catch(unlessAbsent);
      if (!object) return null;
      const body = object.Body as Readable;
      const whole = Number(object.ContentRange?.split("/")[1] ?? object.ContentLength ?? bytes);
      if (bytes === undefined || whole === bytes) return body;
      body.destroy();
      return null;
    },

    size: async (key) => (await client.headObject(at(key)).catch(unlessAbsent))?.ContentLength ?? null,

    remove: async (key) => void (await client.deleteObject(at(key))),

    async clearUnfinished(folder) {
      // With no prefix, since MinIO would take one for a whole key.
      const { Uploads = [] } = await client.listMultipartUploads({ Bucket });
      for (const { Key, UploadId } of Uploads) {
        if (Key?.startsWith(`${prefix}${folder}/`))
          await client.abortMultipartUpload({ Bucket, Key, UploadId });
      }
    },
  };
}
