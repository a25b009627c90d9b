import { LIVE } from "@/lib/ingest/readiness";
import { toResponse } from "@/lib/ingest/web-door";

export function GET() {
  return toResponse(LIVE);
}
