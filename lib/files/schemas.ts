import { z } from "zod";
import { isoTime } from "@/lib/common/schemas";
import { FILE_STATES, OUTPUT_KINDS } from "@/lib/common/words";

const fileSchema = z.object({
  url: z
    .string()
    .describe("Works at once, and needs no token unless the output is a keyed file that is not media."),
  state: z.enum(FILE_STATES),
  sha256: z.string().nullable().describe("Of the kept bytes, in hex."),
  key: z.string().describe("Its path in the store."),
  error: z.string().nullable().describe("Why the last try failed."),
  retryAt: isoTime.nullable().describe("When it is tried again."),
});

export const outputSchema = z.object({
  url: z.string().describe("The provider's link. For a result that came inline, the file's."),
  kind: z.enum(OUTPUT_KINDS),
  expiresAt: isoTime.nullable(),
  needsKey: z.boolean(),
  alternate: z
    .object({ url: z.string(), needsKey: z.boolean() })
    .nullable()
    .describe("The provider's other link to the same result."),
  role: z
    .enum(["main", "side"])
    .describe("A side file, such as a video's poster, comes after the main ones."),
  contentType: z.string().nullable().describe("Of the kept file, or else as the provider states it."),
  bytes: z.number().nullable().describe("Of the kept file, or else as the provider states it."),
  file: fileSchema
    .nullable()
    .describe("Landfall's own copy. Null when copying is off, or was when the job ended."),
});
export type ShownOutput = z.infer<typeof outputSchema>;

export const storeStatusSchema = z.object({
  store: z.string().nullable().describe("The store of the instance that answers. Null when copying is off."),
  files: z.number().describe("How many are kept."),
  bytes: z.number(),
  pausedBecause: z.string().nullable().describe("Set while no instance can copy."),
  troubles: z
    .array(z.object({ instance: z.string(), message: z.string() }))
    .describe("The running instances that cannot use the store."),
});
export type StoreStatus = z.infer<typeof storeStatusSchema>;
