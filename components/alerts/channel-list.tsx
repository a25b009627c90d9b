"use client";

import { Plus } from "lucide-react";
import { useState } from "react";
import { TestResult } from "@/components/forwards/answer";
import { apiPath, useApi, useApiMutation } from "@/components/ui/api";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { plural } from "@/components/ui/format";
import { Card, Section } from "@/components/ui/layout";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { EmptyState, Loaded } from "@/components/ui/states";
import { TextLink } from "@/components/ui/text-link";
import type { Channel } from "@/lib/alerts/schemas";
import { AddChannel } from "./add-channel";

function ChannelRow({ channel: { id, name, format, origin, lastError, waiting } }: { channel: Channel }) {
  const [isDeleting, setDeleting] = useState(false);
  const test = useApiMutation("POST", `/alert-channels/${id}/test`);
  const remove = useApiMutation("DELETE", `/alert-channels/${id}`);
  return (
    <li className="flex flex-col gap-2 px-3 py-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <span className="wrap-anywhere font-medium">{name}</span>
        <Badge>{format === "slack" ? "Slack" : "JSON"}</Badge>
        <span className="wrap-anywhere font-mono text-muted text-xs">{origin}</span>
        <span className="ml-auto flex gap-2">
          <Button size="sm" needs="admin" busy={test.isPending} onClick={() => test.mutate()}>
            Send a test
          </Button>
          <Button size="sm" needs="admin" variant="ghost" onClick={() => setDeleting(true)}>
            Delete
          </Button>
        </span>
      </div>
      <ErrorNotice error={test.error} />
      <TestResult test={test} />
      {lastError && !test.data?.error && (
        <Notice tone="warn" title="The last message did not arrive">
          {lastError}. {waiting > 0 && `${plural(waiting, "message")} will be tried again.`}
        </Notice>
      )}
      <Confirm
        open={isDeleting}
        danger
        onClose={() => setDeleting(false)}
        title={`Delete ${name}?`}
        confirmLabel="Delete"
        busy={remove.isPending}
        error={remove.error}
        onConfirm={remove.mutate}
      >
        <p>No more alerts will be sent there.</p>
      </Confirm>
    </li>
  );
}

export function ChannelList() {
  const query = useApi(apiPath("/alert-channels", { limit: 200 }), { live: 5_000 });
  const [isAdding, setAdding] = useState(false);
  return (
    <Section
      title="Alert channels"
      description={
        <>
          Each channel gets a message when an alert starts and when it clears. Open alerts are on the{" "}
          <TextLink href="/">Overview</TextLink>.
        </>
      }
      actions={
        <Button variant="primary" needs="admin" onClick={() => setAdding(true)}>
          <Plus /> Add a channel
        </Button>
      }
    >
      <Card flush>
        <Loaded query={query}>
          {({ data }) =>
            data.length === 0 ? (
              <EmptyState title="No channels yet">
                Add a Slack or other webhook URL to hear of problems while Landfall is not open.
              </EmptyState>
            ) : (
              <ul className="divide-y">
                {data.map((channel) => (
                  <ChannelRow key={channel.id} channel={channel} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Card>
      {isAdding && <AddChannel onClose={() => setAdding(false)} />}
    </Section>
  );
}
