"use client";

import { CopyText } from "@/components/ui/copy";
import { formatCount } from "@/components/ui/format";
import { Card, PageHeader } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { TextLink } from "@/components/ui/text-link";
import type { SourceView } from "@/lib/sources/schemas";
import { AddSource } from "./add-source";
import { SourceStatus } from "./source-status";
import { useSources } from "./use-sources";

function SourceRow({ source }: { source: SourceView }) {
  const { slug, lastDeliveryAt, rejected } = source;
  return (
    <Tr>
      <Td>
        <TextLink href={`/sources/${slug}`} className="font-medium sm:whitespace-nowrap">
          {slug}
        </TextLink>
      </Td>
      <Td className="whitespace-nowrap max-sm:hidden">{source.providerLabel}</Td>
      <Td>
        <SourceStatus source={source} />
      </Td>
      <Td className="max-w-md max-lg:hidden">
        <CopyText text={source.webhookUrl} />
      </Td>
      <Td className="text-muted max-md:hidden">{source.hasApiKey ? "set" : "none"}</Td>
      <Td className="text-muted max-sm:hidden">
        {lastDeliveryAt ? <RelativeTime time={lastDeliveryAt} /> : "never"}
      </Td>
      <Td className="text-right text-muted tabular-nums">
        {rejected > 0 ? (
          <TextLink
            href={`/rejected?source=${slug}`}
            aria-label={`${formatCount(rejected)} rejected at ${slug}`}
          >
            {formatCount(rejected)}
          </TextLink>
        ) : (
          0
        )}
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
        description="Each source is one webhook URL, for one provider and its secrets."
        actions={<AddSource />}
      />
      <Card flush>
        <Loaded query={query}>
          {({ data }) => (
            <Table label="Sources">
              <thead>
                <tr>
                  <Th>Source</Th>
                  <Th className="max-sm:hidden">Provider</Th>
                  <Th>State</Th>
                  <Th className="max-lg:hidden">Webhook URL</Th>
                  <Th className="max-md:hidden">API key</Th>
                  <Th className="max-sm:hidden">Last authentic delivery</Th>
                  <Th className="text-right">Rejected</Th>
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
