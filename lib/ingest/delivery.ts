import type { RejectionReason } from "@/lib/common/words";

/** A request, ready to be stored. */
export interface Delivery {
  id: string;
  receivedAt: Date;
  /** The slug in the URL, where it is not the source's own. */
  sentTo: string | null;
  /** Masked, as JSON. */
  headers: string;
  /** As `storedQuery` leaves it. */
  query?: string | null;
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
      query: delivery.query ?? undefined,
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

export function deliveryBytes(delivery: Delivery): number {
  return delivery.headers.length + (delivery.query?.length ?? 0) + delivery.body.length;
}
