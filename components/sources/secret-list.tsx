"use client";

import { useState } from "react";
import { useApiMutation } from "@/components/ui/api";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { Card } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import { PINNED_ACTIONS, Table, Td, Th, Tr } from "@/components/ui/table";
import type { SecretView, SourceView } from "@/lib/sources/schemas";

const RETIRED_SHOWN = 3;

function Retire({ source, secret }: { source: SourceView; secret: SecretView }) {
  const [isOpen, setOpen] = useState(false);
  const retire = useApiMutation("DELETE", `/sources/${source.slug}/secrets/${secret.id}`);
  const isLast = source.secrets.filter(({ live }) => live).length === 1;
  return (
    <>
      <Button
        size="sm"
        needs="admin"
        aria-label={`Retire secret #${secret.id}`}
        onClick={() => setOpen(true)}
      >
        Retire
      </Button>
      <Confirm
        open={isOpen}
        onClose={() => setOpen(false)}
        title={`Retire secret #${secret.id}?`}
        confirmLabel="Retire"
        danger
        onConfirm={() => retire.mutate()}
        busy={retire.isPending}
        error={retire.error}
      >
        <p>
          {secret.lastMatchedAt ? (
            <>
              It last matched <RelativeTime time={secret.lastMatchedAt} />.
            </>
          ) : (
            "It has never matched."
          )}{" "}
          Requests signed with it will be rejected and kept. Enter it again to recover them.
        </p>
        {isLast && (
          <Notice tone="warn">It is the only live secret, so this source will accept nothing.</Notice>
        )}
      </Confirm>
    </>
  );
}

export function SecretList({ source }: { source: SourceView }) {
  const retired = source.secrets.filter(({ live }) => !live).slice(0, RETIRED_SHOWN);
  const secrets = [...source.secrets.filter(({ live }) => live), ...retired];
  if (secrets.length === 0) return null;
  return (
    <Card flush>
      <Table label="Signing secrets" className={PINNED_ACTIONS}>
        <thead>
          <tr>
            <Th>Secret</Th>
            <Th>Added</Th>
            <Th>Last matched</Th>
            <Th>
              <span className="sr-only">Action</span>
            </Th>
          </tr>
        </thead>
        <tbody>
          {secrets.map((secret) => (
            <Tr key={secret.id}>
              <Td className="whitespace-nowrap">
                <span className="mr-2 tabular-nums">#{secret.id}</span>
                <Badge tone={secret.live ? "good" : "neutral"}>{secret.live ? "live" : "retired"}</Badge>
              </Td>
              <Td className="text-muted">
                <RelativeTime time={secret.createdAt} />
              </Td>
              <Td>
                {secret.lastMatchedAt ? (
                  <RelativeTime time={secret.lastMatchedAt} />
                ) : (
                  <span className="text-muted">never</span>
                )}
              </Td>
              <Td className="text-right">
                {secret.live && !secret.fromEnvironment && <Retire source={source} secret={secret} />}
              </Td>
            </Tr>
          ))}
        </tbody>
      </Table>
    </Card>
  );
}
