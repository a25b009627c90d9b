"use client";

import Link from "next/link";
import { ApiProblemNotice } from "@/components/polling/api-problems";
import { apiPath } from "@/components/ui/api";
import { ButtonLink } from "@/components/ui/button";
import { Count, Stat, Stats } from "@/components/ui/figures";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import { useView } from "@/components/ui/use-view";
import type { SourceApi } from "@/lib/polling/schemas";
import { sourcePath } from "@/lib/sources/paths";
import type { SourceView } from "@/lib/sources/schemas";
import { LatestDeliveries } from "./latest-deliveries";
import { isUnsettled } from "./source-state";
import { useConcerns } from "./source-status";

const fix = (href: string, label: string) => (
  <ButtonLink size="sm" href={href}>
    {label}
  </ButtonLink>
);

function Concerns({ source: { slug, canVerify } }: { source: SourceView }) {
  // `ApiProblemNotice` says more of a failed call.
  const concerns = useConcerns(slug)
    .filter(isUnsettled)
    .filter(({ kind }) => kind !== "provider_api");
  return (
    <>
      {!canVerify && (
        <Notice
          tone="bad"
          title="This source cannot verify webhooks"
          action={fix(sourcePath(slug, "setup"), "Finish the set-up")}
        >
          Until it can, each one is rejected and kept for you to recover.
        </Notice>
      )}
      {concerns.map(({ id, kind, title, detail, path }) => (
        <Notice
          key={id}
          tone={kind === "alert" ? "bad" : "warn"}
          title={title.replace(` at ${slug}`, "")}
          action={fix(path, "Review")}
        >
          <p className="first-letter:uppercase">{detail}</p>
        </Notice>
      ))}
    </>
  );
}

function Figures({ source: { slug, lastDeliveryAt, rejected } }: { source: SourceView }) {
  const day = useView(apiPath("/overview", { range: "24h" }), 10_000).data;
  const tally = day?.sources.find(({ source }) => source === slug);
  const count = (value: number | undefined, href: string) =>
    value ? (
      <Link prefetch={false} href={href} className="quiet-link">
        <Count value={value} />
      </Link>
    ) : (
      <Count value={0} />
    );
  return (
    <Stats label="Health">
      <Stat name="Last good webhook">
        {lastDeliveryAt ? <RelativeTime time={lastDeliveryAt} /> : <span className="text-muted">never</span>}
      </Stat>
      {(["completed", "failed"] as const).map((outcome) => (
        <Stat key={outcome} name={`${outcome === "failed" ? "Failed" : "Completed"} in 24 h`}>
          {day ? count(tally?.[outcome], `/jobs?source=${slug}&outcome=${outcome}&range=24h`) : "–"}
        </Stat>
      ))}
      <Stat name="Rejected webhooks">{count(rejected, `/rejected?source=${slug}`)}</Stat>
    </Stats>
  );
}

export function SourceHealth({ source, api }: { source: SourceView; api: SourceApi }) {
  const { slug, providerLabel } = source;
  return (
    <>
      <Concerns source={source} />
      {api.problems
        .filter(({ ongoing }) => ongoing)
        .map((problem) => (
          <ApiProblemNotice
            key={problem.calls}
            problem={problem}
            provider={providerLabel}
            action={fix(sourcePath(slug, "api"), "Check API access")}
          />
        ))}
      <Figures source={source} />
      {api.access === "no_key" && (
        <Notice tone="neutral" action={fix(sourcePath(slug, "api"), "Add an API key")}>
          Without an API key, Landfall cannot ask {providerLabel} about a job whose webhook is lost.
        </Notice>
      )}
      <Section title="Latest deliveries" className="mt-2">
        <LatestDeliveries slug={slug} limit={12} />
      </Section>
    </>
  );
}
