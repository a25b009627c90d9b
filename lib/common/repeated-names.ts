import { parse } from "lossless-json";
import { AppError } from "./errors";

/** As `JSON.parse`, which would silently keep the last of two values under one name. */
export function parseRefusingRepeats(text: string): unknown {
  parse(text, null, {
    onDuplicateKey({ key }) {
      throw new AppError("invalid_request", `The name ${JSON.stringify(key)} is given twice in one object.`);
    },
  });
  return JSON.parse(text);
}
