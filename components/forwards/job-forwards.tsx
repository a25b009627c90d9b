"use client";

import { apiPath, useApi, useApiMutation } from "@/components/ui/api";
import { Card, Section } from "@/components/ui/layout";
import { ErrorNotice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { TextLink } from "@/components/ui/text-link";
import { jobPath } from "@/lib/jobs/paths";
import type { Job } from "@/lib/jobs/schemas";
import { ForwardRow } from "./forward-row";
import { ResendButton } from "./resend-button";

type Props = Pick<Job, "source" | "jobId" | "outcome" | "test">;

function NoForwards({ outcome, test }: Props) {
  if (test) return "A test job goes only where you send it.";
  if (outcome === "pending") return "When it finishes, it goes to the destinations that take it.";
  return (
    <>
      No <TextLink href="/destinations">destination</TextLink> took this job when it finished.
    </>
  );
}

export function JobForwards(job: Props) {
  const path = jobPath(job.source, job.jobId);
  const forwards = useApi(apiPath(`${path}/forwards`, { limit: 200 }), { live: true });
  const destinations = useApi(job.outcome === "pending" ? null : apiPath("/destinations", { limit: 200 }));
  const isErased = Boolean(useApi(path).data?.erasedAt);
  const send = useApiMutation("POST", `${path}/resend`);
  const unsent = destinations.data?.data.filter(({ id }) =>
    forwards.data?.data.every(({ destination, type }) => destination.id !== id || type === "job.given_up"),
  );

  return (
    <Section
      title="Forwards"
      actions={unsent?.map(({ id, name }) => (
        <ResendButton
          key={id}
          size="sm"
          erased={isErased}
          busy={send.isPending && send.variables?.destinationId === id}
          onResend={() => send.mutate({ destinationId: id })}
        >
          <span className="max-w-56 truncate">Send to {name}</span>
        </ResendButton>
      ))}
    >
      <ErrorNotice error={send.error} />
      <Card flush>
        <Loaded query={forwards}>
          {({ data }) =>
            data.length === 0 ? (
              <p className="px-3 py-2 text-muted">
                <NoForwards {...job} />
              </p>
            ) : (
              <ul className="divide-y">
                {data.map((forward) => (
                  <ForwardRow key={forward.id} forward={forward}>
                    <TextLink href={`/destinations/${forward.destination.id}`}>
                      {forward.destination.name}
                    </TextLink>
                  </ForwardRow>
                ))}
              </ul>
            )
          }
        </Loaded>
      </Card>
    </Section>
  );
}
