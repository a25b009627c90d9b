import { receiveWebRequest } from "@/lib/ingest/web-door";

export async function POST(request: Request, { params }: { params: Promise<{ source: string }> }) {
  return receiveWebRequest((await params).source, request);
}
