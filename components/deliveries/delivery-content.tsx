"use client";

import { Download } from "lucide-react";
import { apiUrl } from "@/components/ui/api";
import { buttonClass } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy";
import { JsonView } from "@/components/ui/json-view";
import { Card, Section } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import { useBytes } from "@/components/ui/use-bytes";
import { formatBytes } from "@/lib/common/format-bytes";
import type { DeliveryDetail } from "@/lib/deliveries/schemas";
import { curlCommand } from "./curl-command";
import { HeaderList } from "./header-list";

const bodyPath = (id: string) => `/deliveries/${id}/body` as const;

export const useDeliveryBody = (id: string) => useBytes(bodyPath(id));

function Body({ delivery, storedSize }: { delivery: DeliveryDetail; storedSize: number }) {
  const { id, bodySize } = delivery;
  const body = useDeliveryBody(id);
  const bytes = body.data?.bytes;
  const isWhole = storedSize === bodySize;
  return (
    <Section
      title="Body"
      description={
        isWhole
          ? formatBytes(bodySize)
          : `Only the first ${formatBytes(storedSize)} of ${formatBytes(bodySize)} or more were kept.`
      }
      actions={
        <>
          {bytes && isWhole && (
            <CopyButton
              text={() => curlCommand(delivery, bytes)}
              title="Its signature is good for five minutes from its timestamp."
            >
              Copy as curl
            </CopyButton>
          )}
          <a href={apiUrl(bodyPath(id))} download className={buttonClass({ size: "sm" })}>
            <Download /> Download
          </a>
        </>
      }
    >
      <Loaded query={body}>
        {({ text }) => (text ? <JsonView text={text} /> : <p className="text-muted">It is empty.</p>)}
      </Loaded>
    </Section>
  );
}

/** The request as it arrived. */
export function DeliveryContent({ delivery }: { delivery: DeliveryDetail }) {
  return (
    <>
      {delivery.storedSize === null ? (
        <Section title="Body">
          <p className="text-muted">The body was erased, or deleted because of its age.</p>
        </Section>
      ) : (
        <Body delivery={delivery} storedSize={delivery.storedSize} />
      )}
      {delivery.query && (
        <Section title="Query">
          <Card flush>
            <p className="wrap-anywhere p-3 font-mono text-xs/5">?{delivery.query}</p>
          </Card>
        </Section>
      )}
      <Section title="Headers">
        <Card flush>
          <HeaderList headers={delivery.headers} />
        </Card>
      </Section>
    </>
  );
}
