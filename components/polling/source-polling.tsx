"use client";

import { SettingGroup } from "@/components/sources/setting-group";
import { withQuery } from "@/components/ui/api";
import { ButtonLink } from "@/components/ui/button";
import type { SourceApi } from "@/lib/polling/schemas";
import { ApiProblemNotice } from "./api-problems";
import { PasteIds } from "./paste-ids";

export function SourcePolling({ source, api }: { source: string; api: SourceApi }) {
  const provider = api.providerLabel;
  return (
    <SettingGroup
      title="Polling and redelivery"
      description={`When a job's webhook is overdue, Landfall asks ${provider} about the job.`}
    >
      {api.access === "no_key" && <p>This source has no API key, so overdue jobs wait until it gets one.</p>}
      {api.problems.map((problem) => (
        <ApiProblemNotice key={problem.calls} problem={problem} provider={provider} />
      ))}
      {api.access === "ready" && api.problems.length === 0 && (
        <p>No call to {provider} has failed with this key. Saving a key does not test it.</p>
      )}
      <div className="flex flex-wrap gap-2">
        <ButtonLink href={withQuery("/jobs", { source, watch: "overdue" })}>Overdue jobs</ButtonLink>
        <ButtonLink href={withQuery("/jobs", { source, watch: "given_up" })}>Jobs given up</ButtonLink>
        <PasteIds source={source} />
      </div>
    </SettingGroup>
  );
}
