"use client";

import type { JobName } from "@/components/jobs/job-key";
import { RejectedInstead } from "@/components/jobs/rejected-instead";
import { DeleteJob } from "@/components/polling/delete-job";
import { Redeliver } from "@/components/redelivery/from-provider";
import { RedeliveryNotice } from "@/components/redelivery/redelivery-state";
import { useRedelivery } from "@/components/redelivery/use-redelivery";
import { Card, Section } from "@/components/ui/layout";

/** What can be done about an id that a source has no job for. */
export function UnknownJob({ source, jobId }: JobName) {
  return (
    <>
      <RejectedInstead source={source} jobId={jobId} />
      <Section title="Get it from the provider">
        <Card>
          <Redeliver source={source} jobId={jobId} />
        </Card>
      </Section>
    </>
  );
}

/** For a job of which nothing has arrived, and whose redelivery failed: its id may be mistyped. */
export function UnknownToProvider({ source, jobId, provider }: JobName & { provider: string }) {
  const { latest } = useRedelivery(source, jobId, true);
  if (!latest?.notFound) return null;
  return (
    <RedeliveryNotice
      redelivery={latest}
      provider={provider}
      action={<DeleteJob source={source} jobId={jobId} />}
    />
  );
}
