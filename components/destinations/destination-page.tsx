"use client";

import clsx from "clsx";
import { Ellipsis, KeyRound, Pause, Pencil, Play, Send, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { TestResult } from "@/components/forwards/answer";
import { useApi, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { PageHeader, Section } from "@/components/ui/layout";
import { MENU_ITEM, Menu } from "@/components/ui/menu";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import type { Destination } from "@/lib/forwarding/schemas";
import { DeleteDestination, EditDestination, RotateSecret } from "./destination-dialogs";
import { DestinationForwards } from "./destination-forwards";
import { DestinationStatus, filterText } from "./destination-status";

const DIALOGS = { edit: EditDestination, rotate: RotateSecret, delete: DeleteDestination };

function Trouble({ destination }: { destination: Destination }) {
  const { paused, failingSince, lastError, probing } = destination;
  if (paused)
    return (
      <Notice tone="warn" title="Paused">
        Forwards are queued, and sent when you resume it.{" "}
        {failingSince && `The last attempt failed: ${lastError}`}
      </Notice>
    );
  if (!failingSince) return null;
  return (
    <Notice tone="bad" title={`Forwards are failing: ${lastError}`}>
      The failures began <RelativeTime time={failingSince} />.{" "}
      {probing && "Landfall now tries one forward at a time. "}
      As soon as a forward or a test succeeds, the rest are sent.
    </Notice>
  );
}

function Property({ name, mono, children }: { name: string; mono?: boolean; children: ReactNode }) {
  return (
    <div>
      <dt className="text-muted text-xs">{name}</dt>
      <dd className={clsx("wrap-anywhere mt-0.5", mono && "font-mono text-xs/4.5")}>{children}</dd>
    </div>
  );
}

function Properties({ destination }: { destination: Destination }) {
  const { events, concurrency, previousSecretUntil, lastDeliveredAt } = destination;
  const headerNames = Object.keys(destination.headers).join(", ");
  return (
    <dl className="flex flex-col gap-3.5 text-dense">
      <Property name="Last delivered">
        {lastDeliveredAt ? <RelativeTime time={lastDeliveredAt} /> : "never"}
      </Property>
      <Property name="Receives">{filterText(destination)}</Property>
      <Property name="Events" mono>
        {events.join(", ")}
      </Property>
      {headerNames && (
        <Property name="Extra headers" mono>
          {headerNames}
        </Property>
      )}
      <Property name="Requests at once">{concurrency}</Property>
      {previousSecretUntil && (
        <Property name="Signing secret">
          The old one stops signing <RelativeTime time={previousSecretUntil} />
        </Property>
      )}
    </dl>
  );
}

function Details({ destination }: { destination: Destination }) {
  const { id, name, url, paused } = destination;
  const [dialog, setDialog] = useState<keyof typeof DIALOGS | null>(null);
  const test = useApiMutation("POST", `/destinations/${id}/test`);
  const pause = useApiMutation("PATCH", `/destinations/${id}`);
  const OpenDialog = dialog && DIALOGS[dialog];

  return (
    <>
      <PageHeader
        back={{ label: "Destinations", href: "/destinations" }}
        title={name}
        description={
          <div className="flex flex-wrap items-center gap-x-3">
            <span className="flex min-h-6 text-ink">
              <DestinationStatus destination={destination} />
            </span>
            <span className="font-mono text-xs">{url}</span>
          </div>
        }
        actions={
          <>
            <Button needs="admin" busy={test.isPending} onClick={() => test.mutate()}>
              <Send /> Send a test
            </Button>
            <Button needs="admin" busy={pause.isPending} onClick={() => pause.mutate({ paused: !paused })}>
              {paused ? <Play /> : <Pause />} {paused ? "Resume" : "Pause"}
            </Button>
            <Menu aria-label="More actions" trigger={<Ellipsis />}>
              <Button {...MENU_ITEM} needs="admin" onClick={() => setDialog("edit")}>
                <Pencil /> Edit…
              </Button>
              <Button {...MENU_ITEM} needs="admin" onClick={() => setDialog("rotate")}>
                <KeyRound /> Rotate secret…
              </Button>
              <hr />
              <Button {...MENU_ITEM} needs="admin" onClick={() => setDialog("delete")}>
                <Trash2 /> Delete…
              </Button>
            </Menu>
          </>
        }
      />
      <ErrorNotice error={test.error ?? pause.error} />
      <TestResult test={test} />
      <Trouble destination={destination} />
      <div className="mt-2 grid grid-cols-1 items-start gap-8 xl:grid-cols-[minmax(0,1fr)_14rem]">
        <DestinationForwards destination={destination} />
        <Section
          title="Details"
          actions={
            <Button variant="ghost" needs="admin" onClick={() => setDialog("edit")}>
              Edit
            </Button>
          }
        >
          <Properties destination={destination} />
        </Section>
      </div>
      {OpenDialog && <OpenDialog destination={destination} onClose={() => setDialog(null)} />}
    </>
  );
}

export function DestinationPage({ id }: { id: string }) {
  const query = useApi(`/destinations/${encodeURIComponent(id)}`, { live: true });
  return <Loaded query={query}>{(destination) => <Details destination={destination} />}</Loaded>;
}
