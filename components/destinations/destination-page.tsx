"use client";

import { Pause, Play, Send } from "lucide-react";
import { useState } from "react";
import { TestResult } from "@/components/forwards/answer";
import { useApi, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Card, Fact, Facts, PageHeader } from "@/components/ui/layout";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import type { Destination } from "@/lib/forwarding/schemas";
import { DeleteDestination, EditDestination, RotateSecret } from "./destination-dialogs";
import { DestinationForwards } from "./destination-forwards";
import { DestinationStatus, filterText } from "./destination-status";

const DIALOGS = { edit: EditDestination, rotate: RotateSecret, delete: DeleteDestination };

function Trouble({
  destination: { paused, failingSince, lastError, probing },
}: {
  destination: Destination;
}) {
  if (paused)
    return (
      <Notice tone="warn" title="Paused">
        Forwards are queued, and go when you resume it.{" "}
        {failingSince && `The last attempt failed: ${lastError}`}
      </Notice>
    );
  if (!failingSince) return null;
  return (
    <Notice tone="bad" title={lastError}>
      It began to fail <RelativeTime time={failingSince} />.{" "}
      {probing && "New forwards now wait, and are tried one at a time. "}
      The backlog goes as soon as a forward or a test succeeds.
    </Notice>
  );
}

function Details({ destination }: { destination: Destination }) {
  const { id, name, url, paused, concurrency, previousSecretUntil, lastDeliveredAt } = destination;
  const [dialog, setDialog] = useState<keyof typeof DIALOGS | null>(null);
  const test = useApiMutation("POST", `/destinations/${id}/test`);
  const pause = useApiMutation("PATCH", `/destinations/${id}`);
  const headerNames = Object.keys(destination.headers).join(", ");
  const OpenDialog = dialog && DIALOGS[dialog];

  return (
    <>
      <PageHeader
        title={
          <span className="flex flex-wrap items-center gap-x-2">
            {name} <DestinationStatus destination={destination} />
          </span>
        }
        actions={
          <>
            <Button needs="admin" busy={test.isPending} onClick={() => test.mutate()}>
              <Send /> Send a test
            </Button>
            <Button needs="admin" busy={pause.isPending} onClick={() => pause.mutate({ paused: !paused })}>
              {paused ? <Play /> : <Pause />} {paused ? "Resume" : "Pause"}
            </Button>
            <Button needs="admin" onClick={() => setDialog("edit")}>
              Edit
            </Button>
            <Button needs="admin" variant="danger" onClick={() => setDialog("delete")}>
              Delete
            </Button>
          </>
        }
      />
      <ErrorNotice error={test.error ?? pause.error} />
      <TestResult test={test} />
      <Trouble destination={destination} />
      <Card>
        <Facts>
          <Fact name="URL">
            <span className="font-mono text-xs">{url}</span>
          </Fact>
          {headerNames && (
            <Fact name="Extra headers">
              <span className="font-mono text-xs">{headerNames}</span>
            </Fact>
          )}
          <Fact name="Events">
            <span className="font-mono text-xs">{destination.events.join(", ")}</span>
          </Fact>
          <Fact name="Filters">{filterText(destination)}</Fact>
          <Fact name="Requests at once">{concurrency}</Fact>
          <Fact name="Last delivered">
            {lastDeliveredAt ? <RelativeTime time={lastDeliveredAt} /> : "never"}
          </Fact>
          <Fact name="Signing secret">
            <span className="flex flex-wrap items-center gap-x-3 gap-y-1">
              <span>
                {previousSecretUntil ? (
                  <>
                    The old one stops signing <RelativeTime time={previousSecretUntil} />
                  </>
                ) : (
                  "Hidden"
                )}
              </span>
              <Button size="sm" needs="admin" onClick={() => setDialog("rotate")}>
                Rotate secret
              </Button>
            </span>
          </Fact>
        </Facts>
      </Card>
      <DestinationForwards destination={destination} />
      {OpenDialog && <OpenDialog destination={destination} onClose={() => setDialog(null)} />}
    </>
  );
}

export function DestinationPage({ id }: { id: string }) {
  const query = useApi(`/destinations/${encodeURIComponent(id)}`, { live: true });
  return <Loaded query={query}>{(destination) => <Details destination={destination} />}</Loaded>;
}
