"use client";

import type { ReactNode } from "react";
import { Steps } from "@/components/first-run/step";
import { MissedJobs } from "@/components/polling/missed-jobs";
import { SourcePolling } from "@/components/polling/source-polling";
import type { SourceApi } from "@/lib/polling/schemas";
import type { SourceTab } from "@/lib/sources/paths";
import type { ProviderView, SourceView } from "@/lib/sources/schemas";
import { ApiForm } from "./api-form";
import { DeleteSource } from "./delete-source";
import { JobsForm } from "./jobs-form";
import { SecretForm } from "./secret-form";
import { SecretList } from "./secret-list";
import { SettingGroup } from "./setting-group";
import { hasMapping, SettingsForm } from "./settings-form";
import { ProviderNotes, SetupSteps } from "./setup-steps";
import { SourceHealth } from "./source-health";

interface Subject {
  source: SourceView;
  provider: ProviderView;
  api: SourceApi;
}

function Setup({ source, provider }: Subject) {
  return (
    <div className="grid grid-cols-1 items-start gap-x-12 gap-y-6 pt-2 lg:grid-cols-[15rem_minmax(0,42rem)]">
      <div className="flex flex-col gap-2">
        <h2 className="font-semibold text-sm/6 tracking-tight">Connect {provider.label}</h2>
        <ProviderNotes provider={provider} />
      </div>
      <Steps>
        <SetupSteps source={source} provider={provider} />
      </Steps>
    </div>
  );
}

function Secrets({ source }: Subject) {
  return (
    <SettingGroup
      title="Signing secrets"
      description="A webhook is accepted if any live secret matches. To rotate, add the new secret, and retire the old one once it stops matching."
    >
      <SecretList source={source} />
      <SecretForm source={source} />
    </SettingGroup>
  );
}

function ApiAccess({ source, provider, api }: Subject) {
  return (
    <>
      <SettingGroup
        title="Credentials"
        description="Redeliver and polling need a key. Webhooks arrive without one."
      >
        <ApiForm source={source} provider={provider} />
      </SettingGroup>
      <SourcePolling source={source.slug} api={api} />
    </>
  );
}

function Mapping({ source, provider }: Subject) {
  return (
    <>
      <p className="text-dense text-muted">
        Tell Landfall which fields of this sender's webhooks hold the job id, the event name and the job's
        details.
      </p>
      <SettingsForm source={source} provider={provider} />
    </>
  );
}

function Settings({ source, provider }: Subject) {
  return (
    <>
      {provider.settingFields.length > 0 && !hasMapping(provider) && (
        <SettingGroup title={`Your ${provider.label} account`}>
          <SettingsForm source={source} provider={provider} />
        </SettingGroup>
      )}
      <SettingGroup title="Jobs" description="Changes do not affect jobs that have already finished.">
        <JobsForm source={source} provider={provider} />
      </SettingGroup>
      {!source.builtIn && !source.connected && (
        <SettingGroup
          title="Delete this source"
          description="You can delete it until it has a job or a verified webhook."
        >
          <div>
            <DeleteSource source={source} />
          </div>
        </SettingGroup>
      )}
    </>
  );
}

interface TabSpec {
  label: string;
  Content: (subject: Subject) => ReactNode;
  /** Absent if every source has the tab. */
  appliesTo?: (subject: Subject) => boolean;
}

export const TABS: Record<SourceTab, TabSpec> = {
  health: { label: "Health", Content: SourceHealth },
  setup: { label: "Set-up", Content: Setup },
  secrets: { label: "Secrets", Content: Secrets, appliesTo: ({ provider }) => provider.secretHint !== null },
  api: { label: "API access", Content: ApiAccess, appliesTo: ({ api }) => api.access !== "no_api" },
  missed: { label: "Missed jobs", Content: MissedJobs, appliesTo: ({ api }) => api.canListJobs },
  mapping: { label: "Mapping", Content: Mapping, appliesTo: ({ provider }) => hasMapping(provider) },
  settings: { label: "Settings", Content: Settings },
};
