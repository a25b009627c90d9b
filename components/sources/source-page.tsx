"use client";

import type { ComponentProps } from "react";
import { RecoveryOffer } from "@/components/deliveries/recovery-offer";
import { SourcePolling } from "@/components/polling/source-polling";
import { useApi } from "@/components/ui/api";
import { ButtonLink } from "@/components/ui/button";
import { formatCount } from "@/components/ui/format";
import { Card, PageHeader, Section } from "@/components/ui/layout";
import { Loaded, Loading } from "@/components/ui/states";
import type { SourceView } from "@/lib/sources/schemas";
import { ApiForm } from "./api-form";
import { DeleteSource } from "./delete-source";
import { JobsForm } from "./jobs-form";
import { LatestDeliveries } from "./latest-deliveries";
import { SecretForm } from "./secret-form";
import { SecretList } from "./secret-list";
import { hasMapping, SettingsForm } from "./settings-form";
import { SourceStatus } from "./source-status";
import { TestEvent } from "./test-event";
import { useProviderOf } from "./use-sources";
import { WebhookUrl } from "./webhook-url";

function Part({ id, children, ...heading }: ComponentProps<typeof Section> & { id?: string }) {
  return (
    <Section {...heading}>
      <Card id={id} className="flex flex-col gap-3">
        {children}
      </Card>
    </Section>
  );
}

function Source({ source }: { source: SourceView }) {
  const provider = useProviderOf(source);
  if (!provider) return <Loading />;
  const { slug, rejected } = source;
  const both = { source, provider };
  return (
    <>
      <PageHeader
        title={slug}
        description={
          <span className="flex items-center gap-2">
            {provider.label} <SourceStatus source={source} />
          </span>
        }
        actions={
          <>
            {rejected > 0 && (
              <ButtonLink href={`/rejected?source=${slug}`}>{formatCount(rejected)} rejected</ButtonLink>
            )}
            <ButtonLink href={`/jobs?source=${slug}`}>Its jobs</ButtonLink>
            {!source.builtIn && !source.connected && <DeleteSource source={source} />}
          </>
        }
      />
      <RecoveryOffer source={slug} verdict="rejected" />
      <div className="grid items-start gap-5 lg:grid-cols-2">
        <div className="flex min-w-0 flex-col gap-5">
          <Part title="Set-up" description="The URL to give the provider, and what to bring back.">
            <ol className="flex list-decimal flex-col gap-1 pl-5">
              {provider.steps.map((step) => (
                <li key={step}>{step}</li>
              ))}
            </ol>
            <WebhookUrl {...both} />
          </Part>
          <Part title="Latest deliveries">
            <LatestDeliveries slug={slug} />
            <TestEvent source={source} />
          </Part>
        </div>
        <div className="flex min-w-0 flex-col gap-5">
          {provider.secretHint && (
            <Part
              title="Signing secrets"
              description="Any live secret passes. To rotate, add the new one and retire the old one once it stops matching."
            >
              <SecretList source={source} />
              <SecretForm source={source} />
            </Part>
          )}
          {provider.settingFields.length > 0 && !hasMapping(provider) && (
            <Part title="Settings">
              <SettingsForm {...both} />
            </Part>
          )}
          {provider.defaultApiUrl && (
            <Part
              id="api-key"
              title="API access"
              description="For Redeliver and polling. Webhooks arrive without it."
            >
              <ApiForm {...both} />
            </Part>
          )}
          <Part id="jobs" title="Jobs">
            <JobsForm {...both} />
          </Part>
        </div>
      </div>
      {hasMapping(provider) && (
        <Part title="Mapping" description="Where this sender's bodies hold each fact about a job.">
          <SettingsForm {...both} />
        </Part>
      )}
      <RecoveryOffer source={slug} verdict="unrecognized" />
      <SourcePolling source={source} />
    </>
  );
}

export function SourcePage({ slug }: { slug: string }) {
  const query = useApi(`/sources/${encodeURIComponent(slug)}`, { live: true });
  return <Loaded query={query}>{(source) => <Source key={source.slug} source={source} />}</Loaded>;
}
