import { Readable } from "node:stream";
import { S3 } from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import { settings } from "@/lib/common/settings";
import { openStream } from "@/lib/http/client";
import type { Store } from "./store";

const TIMEOUT_MS = 60_000;
/** S3's own limits. */
const SMALLEST_PART_BYTES = 5 * 2 ** 20;
const MOST_PARTS = 10_000;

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
  return { response: await openStream(target, { method, headers, body, timeoutMs: TIMEOUT_MS }) };
}

function unlessAbsent(error: Error): null {
  if (error.name !== "NoSuchKey" && error.name !== "NotFound") throw error;
  return null;
}

export function bucketStore({ bucket: Bucket, prefix }: { bucket: string; prefix: string }): Store {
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
  const at = (key: string) => ({ Bucket, Key: prefix + key });

  return {
    name: `s3://${Bucket}/${prefix}`.replace(/\/$/, ""),

    async write(key, body, ContentType) {
      const partSize = Math.max(SMALLEST_PART_BYTES, Math.ceil(settings().maxFileBytes / MOST_PARTS));
      const Body = Readable.from(body, { objectMode: false });
      await new Upload({ client, params: { ...at(key), Body, ContentType }, partSize, queueSize: 2 }).done();
    },

    async read(key, range) {
      const Range = range && `bytes=${range.start}-${range.end}`;
      const object = await client.getObject({ ...at(key), Range }).catch(unlessAbsent);
      return object && (object.Body as Readable);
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
