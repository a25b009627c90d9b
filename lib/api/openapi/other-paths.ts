import { z } from "zod";
import { answerSchema } from "@/lib/deliveries/schemas";
import { ERROR_REF, jsonContent, TEXT, toJsonSchema } from "./json-schema";
import type { Paths } from "./types";

/** These are written and read without zod, for speed, so tests hold the real ones to what is said here. */

const answer = toJsonSchema(answerSchema, "output");
const healthy = jsonContent(toJsonSchema(z.object({ status: z.literal("ok") }), "output"));
const JSON_RPC = toJsonSchema(z.looseObject({ jsonrpc: z.literal("2.0") }), "output");
const OPEN = { security: [], parameters: [] };

/** The routes outside /api/v1, which `operation()` does not declare. */
export const OTHER_PATHS: Paths = {
  "/api/webhooks/{source}": {
    post: {
      ...OPEN,
      operationId: "postWebhook",
      tags: ["webhooks"],
      summary: "Receive a provider's webhook",
      description: "Its signature takes the place of a token. A 200 means that the delivery is committed.",
      parameters: [
        { name: "source", in: "path", required: true, description: "The source's slug.", schema: TEXT },
      ],
      requestBody: { required: false, content: { "*/*": {} } },
      responses: {
        200: { description: "Accepted, duplicate or unrecognized", content: jsonContent(answer) },
        401: { description: "Rejected: the signature or its time", content: jsonContent(answer) },
        404: { description: "Rejected: no such source", content: jsonContent(answer) },
        413: { description: "Rejected: over 10 MiB", content: jsonContent(answer) },
        415: { description: "Rejected: a compressed body", content: jsonContent(answer) },
        503: {
          description: "Not stored, or not verifiable now: send it again after Retry-After",
          content: jsonContent({ anyOf: [ERROR_REF, answer] }),
        },
      },
    },
  },
  "/api/mcp": {
    post: {
      operationId: "postMcp",
      tags: ["mcp"],
      summary: "Call a tool from a coding agent, by the Model Context Protocol",
      description:
        "Streamable HTTP with no session. Point an MCP client here, with an API token. Each tool takes its route's parameters and needs its route's scope.",
      security: [{ token: ["read"] }],
      parameters: [],
      requestBody: { required: true, content: jsonContent(JSON_RPC) },
      responses: {
        200: {
          description: "The result",
          content: { ...jsonContent(JSON_RPC), "text/event-stream": { schema: TEXT } },
        },
        202: { description: "A notification was taken" },
        default: { description: "An error", content: jsonContent({ anyOf: [ERROR_REF, JSON_RPC] }) },
      },
    },
  },
  "/api/health": {
    get: {
      ...OPEN,
      operationId: "getHealth",
      tags: ["health"],
      summary: "Readiness: whether a webhook could be stored now",
      responses: {
        200: { description: "Ready", content: healthy },
        503: { description: "Not ready", content: jsonContent(ERROR_REF) },
      },
    },
  },
  "/api/health/live": {
    get: {
      ...OPEN,
      operationId: "getHealthLive",
      tags: ["health"],
      summary: "Liveness: whether the process answers",
      responses: { 200: { description: "Alive", content: healthy } },
    },
  },
};
