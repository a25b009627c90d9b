"use client";

import { CircleCheck, CircleMinus } from "lucide-react";
import { useState } from "react";
import { useApiMutation } from "@/components/ui/api";
import { Status } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { Card } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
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
          Webhooks signed with it will be rejected and kept. You can recover them by adding the secret again.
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
      <Table label="Signing secrets" className="stacked-table">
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
              <Td className="whitespace-nowrap max-md:w-full">
                <span className="mr-3 align-middle tabular-nums">#{secret.id}</span>
                <Status
                  tone={secret.live ? "good" : "neutral"}
                  icon={secret.live ? CircleCheck : CircleMinus}
                >
                  {secret.live ? "live" : "retired"}
                </Status>
              </Td>
              <Td data-label="Added" className="text-muted">
                <RelativeTime time={secret.createdAt} />
              </Td>
              <Td data-label="Last matched">
                {secret.lastMatchedAt ? (
                  <RelativeTime time={secret.lastMatchedAt} />
                ) : (
                  <span className="text-muted">never</span>
                )}
              </Td>
              <Td className="ml-auto text-right">
                {secret.live && !secret.fromEnvironment && <Retire source={source} secret={secret} />}
              </Td>
            </Tr>
          ))}
        </tbody>
      </Table>
    </Card>
  );
}
