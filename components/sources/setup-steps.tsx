"use client";

import type { ReactNode } from "react";
import { Step } from "@/components/first-run/step";
import { TextLink } from "@/components/ui/text-link";
import { type SourceTab, sourcePath } from "@/lib/sources/paths";
import type { ProviderView, SourceView } from "@/lib/sources/schemas";
import { LatestDeliveries } from "./latest-deliveries";
import { SecretForm } from "./secret-form";
import { SettingsForm } from "./settings-form";
import { TestEvent } from "./test-event";
import { WebhookUrl } from "./webhook-url";

/** What has to be done on the provider's side, in its own terms. */
export function ProviderNotes({ provider }: { provider: ProviderView }) {
  return (
    <ul className="wrap-anywhere flex list-disc flex-col gap-1.5 pl-4 text-dense text-muted">
      {provider.steps.map((step) => (
        <li key={step}>{step}</li>
      ))}
    </ul>
  );
}

interface SetupStepsProps {
  source: SourceView;
  provider: ProviderView;
  /** Goes under the step for the secret. */
  afterSecret?: ReactNode;
}

/** From a new source to its first webhook, as the items of `Steps`. */
export function SetupSteps({ source, provider, afterSecret }: SetupStepsProps) {
  const { slug, canVerify, connected, rejected } = source;
  const settingFields = provider.settingFields.filter(({ name }) => name === provider.accountSetting);
  const link = (tab: SourceTab, text: string) => <TextLink href={sourcePath(slug, tab)}>{text}</TextLink>;
  return (
    <>
      <Step title="Give the provider this URL" done={connected || rejected > 0}>
        <WebhookUrl source={source} provider={provider} />
      </Step>
      <Step title={provider.secretHint ? "Paste the secret" : "Enter your account id"} done={canVerify}>
        {canVerify ? (
          <p className="text-muted">
            It is saved. {link(provider.secretHint ? "secrets" : "settings", "Change it")}
          </p>
        ) : provider.secretHint ? (
          <SecretForm source={source} />
        ) : (
          <SettingsForm source={source} provider={{ ...provider, settingFields }} />
        )}
        {afterSecret}
      </Step>
      <Step title="Watch a webhook arrive" done={connected}>
        {!connected && <p className="text-muted">Submit a job with this URL, or try a test event first.</p>}
        <LatestDeliveries slug={slug} limit={5} />
        <TestEvent source={source} />
      </Step>
      {provider.apiKeyHint ? (
        <Step title="Add an API key (optional)" done={source.hasApiKey}>
          <p className="text-muted">
            With a key, Landfall asks {provider.label} about a job whose webhook is lost.{" "}
            {link("api", source.hasApiKey ? "Change the key" : "Add a key")}
          </p>
        </Step>
      ) : (
        <Step title="Map its fields (optional)">
          <p className="text-muted">
            If deliveries are unrecognized, {link("mapping", "say where their job id and event are")}.
          </p>
        </Step>
      )}
    </>
  );
}
