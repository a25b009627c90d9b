import type { RejectionReason } from "@/lib/common/words";

/** A request, ready to be stored. */
export interface Delivery {
  id: string;
  receivedAt: Date;
  /** The slug in the URL, where it is not the source's own. */
  sentTo: string | null;
  /** Masked, as JSON. */
  headers: string;
  body: Buffer;
  /** Larger than `body` when the request was oversize. */
  bodySize: number;
  /** What it was first judged to be, when it is being recovered. */
  first?: { verdict: "rejected"; reason: RejectionReason } | { verdict: "unrecognized"; reason: string };
}

/**
 * Lays deliveries out for a statement: every header block and body in one `bytea`, which spares them
 * JSON escaping, and for each delivery the columns that say where its own bytes are.
 */
export class DeliveryPacker {
  private readonly parts: Buffer[] = [];
  private length = 0;

  /** Where the bytes start, counted from 1 as SQL does. */
  append(bytes: Buffer): number {
    const start = this.length + 1;
    this.parts.push(bytes);
    this.length += bytes.length;
    return start;
  }

  add(delivery: Delivery) {
    const headers = Buffer.from(delivery.headers);
    return {
      id: delivery.id,
      sent_to: delivery.sentTo ?? undefined,
      headers_at: this.append(headers),
      body_at: this.append(delivery.body),
      body_length: delivery.body.length,
      body_size: delivery.bodySize,
    };
  }

  bytes(): Buffer {
    return Buffer.concat(this.parts, this.length);
  }
}

/** SQL for the packed columns of a row, and for reading them back out of the parameter `bytes`. */
export const PACKED_COLUMNS =
  "id uuid, sent_to text, headers_at int, body_at int, body_length int, body_size int";
export const PACKED_HEADERS =
  "convert_from(substring(bytes FROM headers_at FOR body_at - headers_at), 'UTF8')";
export const PACKED_BODY = "substring(bytes FROM body_at FOR body_length)";

export function deliveryBytes(delivery: Delivery): number {
  return delivery.headers.length + delivery.body.length;
}
