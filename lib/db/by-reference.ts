import { randomUUID } from "node:crypto";
import pg from "pg";
import { processWide } from "@/lib/common/process-wide";

/**
 * Prisma copies a raw query's parameters through base64 and JSON, and keeps those of its last hundred
 * queries for debugging: a gigabyte, with large bodies. So it is handed a ticket for each large value,
 * and the connection swaps the value back in.
 */
const tickets = processWide("parameter-tickets", () => new Map<unknown, unknown>());

export async function byReference<Result>(
  values: unknown[],
  query: (tickets: string[]) => Promise<Result>,
): Promise<Result> {
  const issued = values.map((value) => {
    const ticket = randomUUID();
    tickets.set(ticket, value);
    return ticket;
  });
  try {
    return await query(issued);
  } finally {
    for (const ticket of issued) tickets.delete(ticket);
  }
}

const redeem = (value: unknown) => (tickets.has(value) ? tickets.get(value) : value);

export class TicketRedeemingClient extends pg.Client {
  // biome-ignore lint/suspicious/noExplicitAny: it passes on each of pg's overloads as it is
  override query(config: any, values?: any, callback?: any): any {
    const redeemed = config.values ? { ...config, values: config.values.map(redeem) } : config;
    return super.query(redeemed, values, callback);
  }
}
