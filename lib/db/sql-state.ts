interface Wrapped {
  cause?: { originalCode?: string };
  meta?: { driverAdapterError?: Wrapped };
}

/** Postgres's code for an error that came through Prisma or its adapter. */
export function sqlStateOf(error: unknown): string | undefined {
  const wrapped = error as Wrapped | undefined;
  return (wrapped?.meta?.driverAdapterError ?? wrapped)?.cause?.originalCode;
}

export const SQL_STATE = {
  undefinedFunction: "42883",
  statementTimeout: "57014",
  lockTimeout: "55P03",
  idleInTransaction: "25P03",
  diskFull: "53100",
  tooManyConnections: "53300",
};
