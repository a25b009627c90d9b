"use client";

import clsx from "clsx";
import Link from "next/link";
import { CopyText } from "@/components/ui/copy";
import { Count } from "@/components/ui/figures";
import { formatCount } from "@/components/ui/format";
import { Card, PageHeader } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { sourcePath } from "@/lib/sources/paths";
import type { SourceView } from "@/lib/sources/schemas";
import { AddSource } from "./add-source";
import { SourceStatus } from "./source-status";
import { useSources } from "./use-sources";

function SourceRow({ source }: { source: SourceView }) {
  const { slug, lastDeliveryAt, rejected } = source;
  return (
    <Tr>
      <Td className="wrap-anywhere max-md:w-full md:w-1/4 md:py-2.5">
        <Link prefetch={false} href={sourcePath(slug)} className="quiet-link font-medium text-sm">
          {slug}
        </Link>
        <p className="text-muted text-xs max-md:ml-2 max-md:inline">{source.providerLabel}</p>
      </Td>
      <Td className="max-md:mr-auto">
        <SourceStatus source={source} />
      </Td>
      <Td className="wrap-anywhere text-muted max-lg:hidden">
        <CopyText text={source.webhookUrl} wrap />
      </Td>
      <Td className="text-right max-md:hidden">
        {rejected > 0 ? (
          <Link
            prefetch={false}
            href={`/rejected?source=${slug}`}
            aria-label={`${formatCount(rejected)} rejected at ${slug}`}
            className="quiet-link"
          >
            <Count value={rejected} />
          </Link>
        ) : (
          <Count value={0} />
        )}
      </Td>
      <Td className={clsx("text-right text-muted", !lastDeliveryAt && "max-md:hidden")}>
        {lastDeliveryAt ? <RelativeTime time={lastDeliveryAt} /> : "never"}
      </Td>
    </Tr>
  );
}

export function SourcesPage() {
  const query = useSources({ live: true });
  return (
    <>
      <PageHeader
        title="Sources"
        description="Where webhooks come in. Each source is a URL for one provider account."
        actions={<AddSource />}
      />
      <Card flush>
        <Loaded query={query}>
          {({ data }) => (
            <Table label="Sources" className="stacked-table">
              <thead>
                <tr>
                  <Th>Source</Th>
                  <Th>State</Th>
                  <Th className="max-lg:hidden">Webhook URL</Th>
                  <Th className="text-right">Rejected</Th>
                  <Th className="text-right">Last good webhook</Th>
                </tr>
              </thead>
              <tbody>
                {data.toReversed().map((source) => (
                  <SourceRow key={source.slug} source={source} />
                ))}
              </tbody>
            </Table>
          )}
        </Loaded>
      </Card>
    </>
  );
}
