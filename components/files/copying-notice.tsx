"use client";

import type { ReactNode } from "react";
import { useApi } from "@/components/ui/api";
import { Notice } from "@/components/ui/notice";

export const useStore = () => useApi("/file-store", { live: 5000 });

/** Nothing while files are being copied. Its children say what copying being off means on this page. */
export function CopyingNotice({ children }: { children: ReactNode }) {
  const { store, pausedBecause } = useStore().data ?? {};
  if (store === null) {
    return (
      <Notice tone="neutral" title="Copying is off, since LANDFALL_FILES is off">
        {children}
      </Notice>
    );
  }
  if (!pausedBecause) return null;
  return (
    <Notice tone="bad" title="Copying is paused">
      {pausedBecause}
    </Notice>
  );
}
