"use client";

import { withQuery } from "@/components/ui/api";
import { Card, Section } from "@/components/ui/layout";
import { TextLink } from "@/components/ui/text-link";
import type { SourceView } from "@/lib/sources/schemas";
import { ApiProblemNotice } from "./api-problems";
import { MissedJobs } from "./missed-jobs";
import { PasteIds } from "./paste-ids";
import { useSourceApi } from "./use-source-api";

/** The parts of a source's page that concern its provider's API. */
export function SourcePolling({ source: view }: { source: SourceView }) {
  const source = view.slug;
  const api = useSourceApi(source, { live: true });
  if (!api || api.access === "no_api") return null;
  const provider = api.providerLabel;
  return (
    <>
      <Section
        title="Polling and redelivery"
        description={`When an expected job's webhook is overdue, Landfall reads the job from ${provider}.`}
        actions={<PasteIds source={source} />}
      >
        <Card className="flex flex-col gap-3">
          {api.access === "no_key" && (
            <p>This source has no API key, so overdue jobs wait until it gets one.</p>
          )}
          {api.problems.map((problem) => (
            <ApiProblemNotice key={problem.calls} problem={problem} provider={provider} />
          ))}
          {api.access === "ready" && api.problems.length === 0 && (
            <p>No call to {provider} has failed with this key. Saving a key does not try it.</p>
          )}
          <p className="flex gap-4">
            <TextLink href={withQuery("/jobs", { source, watch: "overdue" })}>Overdue jobs</TextLink>
            <TextLink href={withQuery("/jobs", { source, watch: "given_up" })}>Jobs given up</TextLink>
          </p>
        </Card>
      </Section>
      {api.canListJobs && <MissedJobs source={view} api={api} />}
    </>
  );
}
