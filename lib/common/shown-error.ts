import { z } from "zod";
import { ERROR_CATEGORIES } from "./words";

export const jobErrorSchema = z.object({
  message: z.string(),
  code: z.string().optional().describe("The provider's own."),
  category: z.enum(ERROR_CATEGORIES),
  retryable: z.boolean().nullable().describe("Whether the same request may work later. Null when unknown."),
});
type ShownError = z.output<typeof jobErrorSchema>;

/** A job's error as the API and forwards give it. A stored one leaves out what is not known. */
export function shownError(stored: (Pick<ShownError, "message"> & Partial<ShownError>) | null | undefined) {
  return stored
    ? { ...stored, category: stored.category ?? "unknown", retryable: stored.retryable ?? null }
    : null;
}
