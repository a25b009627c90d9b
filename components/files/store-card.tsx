"use client";

import { BulkCopy } from "@/components/bulk/bulk-actions";
import { plural } from "@/components/ui/format";
import { Card } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { formatBytes } from "@/lib/common/format-bytes";
import { CopyingNotice, useStore } from "./copying-notice";

export function StoreCard() {
  const query = useStore();
  return (
    <Card className="flex flex-col gap-3">
      <Loaded query={query}>
        {({ store, files, bytes, pausedBecause, troubles }) => (
          <>
            <div>
              <p className="font-semibold text-2xl tabular-nums tracking-tight">{formatBytes(bytes)}</p>
              <p className="wrap-anywhere text-dense text-muted">
                {plural(files, "file")} kept{store !== null && ` in ${store}`}
              </p>
            </div>
            <CopyingNotice>A job's file is gone once the provider's link expires.</CopyingNotice>
            {!pausedBecause &&
              troubles.map(({ instance, message }) => (
                <Notice key={instance} tone="warn" title={`The instance at ${instance} cannot use the store`}>
                  {message}
                </Notice>
              ))}
            {store !== null && (
              <div>
                <BulkCopy label="Copy past jobs' files…" />
              </div>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
