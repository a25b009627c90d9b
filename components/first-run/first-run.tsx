"use client";

import { parseAsString, useQueryState } from "nuqs";
import { useState } from "react";
import { RecoveryOffer } from "@/components/deliveries/recovery-offer";
import { freeSlug } from "@/components/sources/add-source";
import { ProviderNotes, SetupSteps } from "@/components/sources/setup-steps";
import { useProviders, useSources } from "@/components/sources/use-sources";
import { useApi, useApiMutation } from "@/components/ui/api";
import { Button, ButtonLink } from "@/components/ui/button";
import { Choice, Choices } from "@/components/ui/choices";
import { plural } from "@/components/ui/format";
import { PageHeader } from "@/components/ui/layout";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import type { ProviderView, SourceView } from "@/lib/sources/schemas";
import { Step, Steps } from "./step";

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
      They are kept. Once you fix the cause, you can recover those that were signed.
    </Notice>
  );
}

function AddFirstSource({ provider, sources }: { provider: ProviderView; sources: SourceView[] }) {
  const create = useApiMutation("POST", "/sources");
  return (
    <Step title="Get its URL">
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
    <Steps>
      <Step title="Choose a provider">
        <Choices label="Provider" className="w-fit flex-wrap">
          {providers.map(({ name, label }) => (
            <Choice key={name} isChosen={name === provider?.name} onClick={() => choose(name)}>
              {label}
            </Choice>
          ))}
        </Choices>
        {provider && <ProviderNotes provider={provider} />}
      </Step>
      {provider &&
        (source ? (
          <SetupSteps
            key={source.slug}
            source={source}
            provider={provider}
            afterSecret={<RecoveryOffer source={source.slug} verdict="rejected" />}
          />
        ) : (
          <AddFirstSource provider={provider} sources={sources} />
        ))}
    </Steps>
  );
}

/** The way from an empty Landfall to its first job. */
export function FirstRun() {
  const query = useSources({ live: true });
  return (
    <div className="mx-auto flex w-full max-w-2xl flex-col gap-6 sm:pt-4">
      <PageHeader
        title="Receive your first webhook"
        description="Landfall verifies each webhook, stores it and shows it as a job. The dashboard replaces this guide when your first real job arrives."
      />
      <AlreadyRejected />
      <Loaded query={query}>{({ data }) => <Guide sources={data} />}</Loaded>
    </div>
  );
}
