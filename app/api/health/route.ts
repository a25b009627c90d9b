import { readiness } from "@/lib/ingest/readiness";
import { toResponse } from "@/lib/ingest/web-door";

export async function GET() {
  return toResponse(await readiness());
}
