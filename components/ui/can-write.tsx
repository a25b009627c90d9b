"use client";

import { createContext, type ReactNode, use } from "react";

const CanWrite = createContext(true);

export function CanWriteProvider({ canWrite, children }: { canWrite: boolean; children: ReactNode }) {
  return <CanWrite value={canWrite}>{children}</CanWrite>;
}

/** False for a viewer. It only shapes the pages: the API checks for itself. */
export const useCanWrite = () => use(CanWrite);
