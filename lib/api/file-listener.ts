import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import fresh from "fresh";
import parseRange from "range-parser";
import { authorize } from "@/lib/auth/authorize";
import { AppError, errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { contentHeaders, isPlainMedia } from "@/lib/common/media-type";
import { db } from "@/lib/db/client";
import { fileAt, type LinkedFile, RETRY_AFTER_SECONDS, whenKept } from "@/lib/files/find";
import { FILES_PREFIX } from "@/lib/files/link";
import { markMissing } from "@/lib/files/missing";
import { wakeCopiers } from "@/lib/files/queue";
import { inUse, type Store, seenStore } from "@/lib/files/store";
import { THUMBNAIL_TYPE, thumbnailOf } from "@/lib/files/thumbnail";
import { checkStore } from "@/lib/files/watch-store";
import { errorResponse } from "./error-response";

/** A paused player asks again from where it was. */
const STALLED_VIEWER_MS = 120_000;

/** Also on refusals, so that a page can read their status and Retry-After. */
const CORS_HEADERS = { "access-control-allow-origin": "*", "access-control-expose-headers": "*" };
/** Any site may show a file whose link it has. No shared cache may keep it, since an erasure could not reach that. */
const OPEN_HEADERS = {
  ...CORS_HEADERS,
  "cross-origin-resource-policy": "cross-origin",
  "cache-control": "private, max-age=86400, immutable",
};
const PRIVATE_HEADERS = {
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "private, no-store",
};

const unavailable = (message: string) => new AppError("unavailable", message, RETRY_AFTER_SECONDS);

function storeFailed(error: unknown): never {
  log().warn({ cause: errorMessage(error) }, "A file could not be served");
  throw unavailable("This instance cannot read the store. Try again shortly.");
}

async function reportMissing({ id }: LinkedFile): Promise<never> {
  await checkStore();
  if (!seenStore()) storeFailed(inUse.trouble);
  await db().$executeRaw(markMissing([id]));
  wakeCopiers();
  throw unavailable("This file is missing from the store. Landfall is trying to copy it again.");
}

/** Several ranges at once are answered with the whole file, as HTTP allows. */
function rangeOf({ headers }: IncomingMessage, { bytes }: LinkedFile, etag: string) {
  if (!headers.range || (headers["if-range"] ?? etag) !== etag) return undefined;
  // The parser would refuse a request for more last bytes than the file has.
  if (Number(/^bytes=-(\d+)$/.exec(headers.range)?.[1]) > bytes) return undefined;
  const ranges = parseRange(bytes, headers.range, { combine: true });
  if (ranges === -1) return "unsatisfiable";
  return ranges !== -2 && ranges.type === "bytes" && ranges.length === 1 ? ranges[0] : undefined;
}

async function send(store: Store, file: LinkedFile, isThumbnail: boolean, response: ServerResponse) {
  const request = response.req;
  const etag = `"${file.sha256}${isThumbnail ? "-thumbnail" : ""}"`;
  const headers = {
    ...contentHeaders(isThumbnail ? THUMBNAIL_TYPE : file.contentType),
    ...(file.isPrivate ? PRIVATE_HEADERS : OPEN_HEADERS),
    "referrer-policy": "no-referrer",
    "x-robots-tag": "noindex",
    etag,
  };
  // Without its Cache-Control, which is meant for caches, and which fetch adds to every conditional request.
  if (fresh({ "if-none-match": request.headers["if-none-match"] }, { etag }))
    return response.writeHead(304, headers).end();

  if (isThumbnail) {
    const isImage = isPlainMedia(file.contentType) && file.contentType.startsWith("image/");
    const thumbnail = isImage && (await thumbnailOf(store, file).catch(storeFailed));
    if (thumbnail === "missing") return reportMissing(file);
    if (!thumbnail) throw new AppError("not_found", "This file has no thumbnail.");
    return response.writeHead(200, { ...headers, "content-length": thumbnail.length }).end(thumbnail);
  }

  const range = rangeOf(request, file, etag);
  if (range === "unsatisfiable")
    return response.writeHead(416, { ...CORS_HEADERS, "content-range": `bytes */${file.bytes}` }).end();
  const { key, bytes } = file;
  const body = await (request.method === "HEAD"
    ? store.size(key).then((size) => (size === bytes ? [] : null))
    : store.read(key, { range, bytes })
  ).catch(storeFailed);
  if (!body) return reportMissing(file);
  const length = range ? range.end - range.start + 1 : file.bytes;
  response.writeHead(range ? 206 : 200, {
    ...headers,
    "accept-ranges": "bytes",
    "content-length": length,
    ...(range && { "content-range": `bytes ${range.start}-${range.end}/${file.bytes}` }),
  });
  if (Array.isArray(body)) return response.end();
  return pipeline(body, exactly(length), response.setTimeout(STALLED_VIEWER_MS));
}

/** A file that is cut short while it is read must end the connection, or the client would wait for the rest. */
const exactly = (bytes: number) =>
  async function* (parts: AsyncIterable<Buffer>) {
    let left = bytes;
    for await (const part of parts) {
      left -= part.length;
      if (left < 0) break;
      yield part;
    }
    if (left !== 0) throw new Error("The stored file has another size.");
  };

async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
  const { method, headers, url = "" } = request;
  if (method !== "GET" && method !== "HEAD") return response.writeHead(405, { allow: "GET, HEAD" }).end();
  const [path = "", query] = url.split("?");
  const linked = await fileAt(path);
  if (linked.isPrivate) {
    const { authorization = "", cookie = "" } = headers;
    await authorize({ method: "GET", headers: new Headers({ authorization, cookie }) }, "read");
  }
  const { store } = inUse;
  if (!store) throw unavailable("This instance serves no files, since LANDFALL_FILES is off.");
  const file = await whenKept(linked, () => !response.closed);
  return send(store, file, new URLSearchParams(query).has("thumbnail"), response);
}

/** Serves the files' links, and passes every other request on. They bypass Next, whose streams cost far more. */
export const withFiles =
  (next: RequestListener): RequestListener =>
  (request, response) => {
    if (!request.url?.startsWith(FILES_PREFIX)) return next(request, response);
    serve(request, response).catch(async (error) => {
      if (response.headersSent) return void response.destroy();
      const reply = await errorResponse(error);
      response
        .writeHead(reply.status, { ...Object.fromEntries(reply.headers), ...CORS_HEADERS })
        .end(await reply.text());
    });
  };
