import { extname } from "node:path/posix";

export const FILES_PREFIX = "/files/";

/** It ends like the file's key, for programs that go by the extension. */
export const filePath = ({ id, secret, key }: Record<"id" | "secret" | "key", string>) =>
  `${FILES_PREFIX}${id}/${secret}${extname(key)}`;

export const idInPath = (path: string) =>
  /^\/files\/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\/[^/]+$/.exec(path)?.[1];

export const thumbnailKey = (key: string) => `${key}.thumbnail.webp`;
