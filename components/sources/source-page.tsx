"use client";

import { parseAsStringLiteral, useQueryState } from "nuqs";
import { type ComponentProps, useEffect, useState } from "react";
import { RecoveryOffer } from "@/components/deliveries/recovery-offer";
import { useApi } from "@/components/ui/api";
import { ButtonLink } from "@/components/ui/button";
import { CopyText } from "@/components/ui/copy";
import { PageHeader } from "@/components/ui/layout";
import { NavTabs } from "@/components/ui/nav-tabs";
import { Loaded } from "@/components/ui/states";
import { KeptDrafts } from "@/components/ui/use-draft";
import { SOURCE_TABS, type SourceTab, sourcePath } from "@/lib/sources/paths";
import { SourceStatus } from "./source-status";
import { TABS } from "./source-tabs";

/** Stored alerts, and messages that were sent, link to these anchors. */
const ANCHORS: Record<string, SourceTab> = { "#missed-jobs": "missed", "#api-key": "api" };

function useChosenTab() {
  const [tab, setTab] = useQueryState("tab", parseAsStringLiteral(SOURCE_TABS));
  useEffect(() => {
    const linked = ANCHORS[location.hash];
    if (linked && !tab) setTab(linked);
  }, [tab, setTab]);
  return tab;
}

function Source(subject: ComponentProps<typeof TABS.health.Content>) {
  const { source, provider } = subject;
  const { slug, connected, canVerify, rejected } = source;
  const tabs = SOURCE_TABS.filter((name) => TABS[name].appliesTo?.(subject) ?? true);
  // Settled once, so that the first webhook does not take the set-up away from its reader.
  const [opening] = useState<SourceTab>(connected || (canVerify && rejected > 0) ? "health" : "setup");
  const chosen = useChosenTab();
  const tab = tabs.find((name) => name === chosen) ?? opening;
  const { Content } = TABS[tab];
  const [drafts] = useState(() => new Map<string, object>());
  return (
    <>
      <div className="flex flex-col gap-1 border-b">
        <PageHeader
          back={{ label: "Sources", href: "/sources" }}
          title={slug}
          description={
            <div className="flex flex-wrap items-center gap-x-3">
              <span className="flex text-ink">
                <SourceStatus source={source} />
              </span>
              {provider.label}
              <CopyText text={source.webhookUrl} wrap />
            </div>
          }
          actions={<ButtonLink href={`/jobs?source=${slug}`}>View jobs</ButtonLink>}
        />
        <NavTabs
          label="Source"
          tabs={tabs.map((name) => ({ label: TABS[name].label, href: sourcePath(slug, name) }))}
          currentHref={sourcePath(slug, tab)}
          className="-mb-px max-sm:gap-x-2.5 max-sm:text-xs"
        />
      </div>
      <RecoveryOffer source={slug} verdict="rejected" />
      <KeptDrafts value={drafts}>
        <Content {...subject} />
      </KeptDrafts>
      <RecoveryOffer source={slug} verdict="unrecognized" />
    </>
  );
}

export function SourcePage({ slug }: { slug: string }) {
  const path = `/sources/${encodeURIComponent(slug)}` as const;
  const sourceQuery = useApi(path, { live: true });
  const apiQuery = useApi(`${path}/api-status`, { live: true });
  const providersQuery = useApi("/providers");
  const source = sourceQuery.data;
  const api = apiQuery.data;
  const provider = providersQuery.data?.data.find(({ name }) => name === source?.provider);
  const awaited = source && !api ? apiQuery : source && !provider ? providersQuery : sourceQuery;
  return (
    <Loaded<unknown> query={awaited}>
      {() => source && api && provider && <Source key={source.slug} {...{ source, provider, api }} />}
    </Loaded>
  );
}
