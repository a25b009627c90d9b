"use client";

import { useApi } from "@/components/ui/api";
import { plural } from "@/components/ui/format";
import { Card } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { formatBytes } from "@/lib/common/format-bytes";

export function StoreCard() {
  const query = useApi("/file-store", { live: 5000 });
  return (
    <Card className="flex flex-col gap-3">
      <Loaded query={query}>
        {({ store, files, bytes, pausedBecause, troubles }) => (
          <>
            <div>
              <p className="font-semibold text-2xl tabular-nums tracking-tight">{formatBytes(bytes)}</p>
              <p className="wrap-anywhere text-muted">
                {plural(files, "file")} kept
                {store === null ? ". Copying is off, since LANDFALL_FILES is off." : ` in ${store}`}
              </p>
            </div>
            {pausedBecause ? (
              <Notice tone="bad" title="No file is being copied">
                {pausedBecause}
              </Notice>
            ) : (
              troubles.map(({ instance, message }) => (
                <Notice key={instance} tone="warn" title={`The instance at ${instance} cannot use the store`}>
                  {message}
                </Notice>
              ))
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
