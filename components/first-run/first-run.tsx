"use client";

import { parseAsString, useQueryState } from "nuqs";
import { useState } from "react";
import { RecoveryOffer } from "@/components/deliveries/recovery-offer";
import { freeSlug } from "@/components/sources/add-source";
import { LatestDeliveries } from "@/components/sources/latest-deliveries";
import { SecretForm } from "@/components/sources/secret-form";
import { SettingsForm } from "@/components/sources/settings-form";
import { SourceStatus } from "@/components/sources/source-status";
import { TestEvent } from "@/components/sources/test-event";
import { useProviders, useSources } from "@/components/sources/use-sources";
import { WebhookUrl } from "@/components/sources/webhook-url";
import { useApi, useApiMutation } from "@/components/ui/api";
import { Button, ButtonLink } from "@/components/ui/button";
import { plural } from "@/components/ui/format";
import { Card, PageHeader } from "@/components/ui/layout";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { TextLink } from "@/components/ui/text-link";
import type { ProviderView, SourceView } from "@/lib/sources/schemas";
import { Step } from "./step";

/** Webhooks often come before their secret does. */
function AlreadyRejected() {
  const groups = useApi("/deliveries/groups", { live: true }).data?.data ?? [];
  const rejected = groups.filter(({ verdict, latestId }) => verdict === "rejected" && latestId);
  if (!rejected[0]) return null;
  const count = rejected.reduce((sum, group) => sum + group.count, 0);
  return (
    <Notice
      tone="warn"
      title={`${plural(count, "delivery has", "deliveries have")} arrived and been rejected`}
      action={<ButtonLink href={`/rejected?selected=${rejected[0].latestId}`}>See why</ButtonLink>}
    >
      Rejected deliveries are kept, and a signed one can be recovered once the cause is mended.
    </Notice>
  );
}

function AddFirstSource({ provider, sources }: { provider: ProviderView; sources: SourceView[] }) {
  const create = useApiMutation("POST", "/sources");
  return (
    <Step number={2} title="Get its URL">
      <Button
        variant="primary"
        needs="admin"
        busy={create.isPending}
        onClick={() => create.mutate({ slug: freeSlug(provider.name, sources), provider: provider.name })}
        className="self-start"
      >
        Add a source for {provider.label}
      </Button>
      <ErrorNotice error={create.error} />
    </Step>
  );
}

function SourceSteps({ source, provider }: { source: SourceView; provider: ProviderView }) {
  const sourcePage = <TextLink href={`/sources/${source.slug}`}>the source's page</TextLink>;
  const settingFields = provider.settingFields.filter(({ name }) => name === provider.accountSetting);
  return (
    <>
      <Step number={2} title="Copy the URL" done={source.connected || source.rejected > 0}>
        <WebhookUrl source={source} provider={provider} />
      </Step>
      <Step
        number={3}
        title={provider.secretHint ? "Paste the secret" : "Name your account"}
        done={source.canVerify}
      >
        {source.canVerify ? (
          <p className="text-muted">It is set. You can change it on {sourcePage}.</p>
        ) : provider.secretHint ? (
          <SecretForm source={source} />
        ) : (
          <SettingsForm source={source} provider={{ ...provider, settingFields }} />
        )}
        <RecoveryOffer source={source.slug} verdict="rejected" />
      </Step>
      <Step number={4} title="Send a test event">
        <TestEvent source={source} />
      </Step>
      <Step number={5} title="Watch it arrive" done={source.connected}>
        <LatestDeliveries slug={source.slug} />
        <p className="text-muted">
          {source.canVerify && <SourceStatus source={source} />} Then submit a job with this URL. This guide
          gives way to the dashboard when the first real one ends.
        </p>
        <p className="text-muted">
          {provider.apiKeyHint ? (
            <>
              For Redeliver and polling, add an API key on {sourcePage}.{" "}
              <span className="block text-xs">{provider.apiKeyHint}</span>
            </>
          ) : (
            <>If deliveries are unrecognized, map their fields on {sourcePage}.</>
          )}
        </p>
      </Step>
    </>
  );
}

function Guide({ sources }: { sources: SourceView[] }) {
  const providers = useProviders();
  const [chosen, choose] = useQueryState("provider", parseAsString);
  // Settled once, so that a stray request cannot switch the guide while someone follows it.
  const [inUse] = useState(
    sources.find(({ rejected }) => rejected > 0) ?? sources.find(({ canVerify }) => canVerify),
  );
  const provider = providers.find(({ name }) => name === (chosen ?? inUse?.provider)) ?? providers[0];
  const candidates = sources.filter((candidate) => candidate.provider === provider?.name);
  const source = candidates.find(({ slug }) => slug === inUse?.slug) ?? candidates[0];

  return (
    <ol className="divide-y">
      <Step number={1} title="Choose a provider">
        <div className="flex flex-wrap gap-2">
          {providers.map(({ name, label }) => (
            <Button
              key={name}
              variant={name === provider?.name ? "primary" : "secondary"}
              aria-pressed={name === provider?.name}
              onClick={() => choose(name)}
            >
              {label}
            </Button>
          ))}
        </div>
      </Step>
      {provider &&
        (source ? (
          <SourceSteps key={source.slug} source={source} provider={provider} />
        ) : (
          <AddFirstSource provider={provider} sources={sources} />
        ))}
    </ol>
  );
}

/** The way from an empty Landfall to its first job. */
export function FirstRun() {
  const query = useSources({ live: true });
  return (
    <div className="mx-auto flex w-full max-w-3xl flex-col gap-4">
      <PageHeader
        title="Receive your first webhook"
        description="Landfall verifies each one, stores it before answering, and shows it here as a job."
      />
      <AlreadyRejected />
      <Card flush>
        <Loaded query={query}>{({ data }) => <Guide sources={data} />}</Loaded>
      </Card>
    </div>
  );
}
