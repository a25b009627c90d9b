import { processWide } from "@/lib/common/process-wide";
import { Prisma, PrismaClient } from "./generated/client";

export type * from "./generated/internal/prismaNamespace";

// A client knows SQL fragments by their class, so they must come from the same copy of Prisma as it does.
export const { Client, sql, raw, join, empty } = processWide("prisma", () => ({
  ...Prisma,
  Client: PrismaClient,
}));
