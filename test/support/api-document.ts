import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { z } from "zod";

const FORMATS = { "date-time": z.regexes.datetime({}), uuid: z.regexes.uuid(), email: z.regexes.email };

/** Making the document loads every route, so the first Landfall of a run makes it for all. */
async function readDocument(origin: string, token: string) {
  const kept = join(process.env.TEST_RUN_DIR!, "openapi.json");
  if (!existsSync(kept)) {
    const response = await fetch(`${origin}/api/v1/openapi.json`, {
      headers: { authorization: `Bearer ${token}` },
    });
    if (!response.ok) throw new Error(`The OpenAPI document was answered with ${response.status}.`);
    writeFileSync(`${kept}.${process.pid}`, await response.text());
    renameSync(`${kept}.${process.pid}`, kept);
  }
  return JSON.parse(readFileSync(kept, "utf8"));
}

/** Checks values against the OpenAPI document that Landfall serves. */
export async function fetchApiDocument(origin: string, token: string) {
  const document = await readDocument(origin, token);
  const ajv = new Ajv2020({ strict: false, formats: FORMATS });
  ajv.addSchema(document, "api");

  /** `place` is the path of keys to a content object in the document. */
  function check(place: string[], value: unknown) {
    const keys = [...place, "content", "application/json", "schema"];
    const pointer = keys.map((key) => encodeURIComponent(key.replaceAll("/", "~1"))).join("/");
    const validate = ajv.getSchema(`api#/${pointer}`);
    if (validate?.(value)) return;
    const problem = validate ? JSON.stringify(validate.errors) : "it describes no JSON here";
    throw new Error(
      `${place.join(" ")} differs from the OpenAPI document: ${problem}\n${JSON.stringify(value)}`,
    );
  }

  // As in Next, a fixed segment wins over a parameter, and "{" sorts after every letter.
  const templates = Object.keys(document.paths).sort();

  function checkReply(method: string, url: string, status: number, body: unknown) {
    const { pathname } = new URL(url, origin);
    const path = templates.find((template) =>
      new RegExp(`^${template.replace(/\{\w+\}/g, "[^/]+")}/?$`).test(pathname),
    );
    if ((!path && status === 404) || status === 405) return;
    const { responses = {} } = document.paths[path ?? ""]?.[method.toLowerCase()] ?? {};
    const key = [String(status), `${String(status)[0]}XX`].find((key) => key in responses) ?? "default";
    check(["paths", path ?? pathname, method.toLowerCase(), "responses", key], body);
  }

  return {
    document,
    checkReply,
    checkForward: (body: { type: string }) => check(["webhooks", body.type, "post", "requestBody"], body),
  };
}
