"use client";

import { Badge } from "@/components/ui/badge";
import { Section } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/relative-time";
import { EmptyState } from "@/components/ui/states";
import { Td } from "@/components/ui/table";
import { TextLink } from "@/components/ui/text-link";
import { DeleteButton } from "./delete-button";
import { NewTokenButton } from "./new-token-button";
import { PagedTable } from "./paged-table";

export function Tokens() {
  return (
    <Section
      title="API tokens"
      description={
        <>
          For your apps, scripts and Prometheus. See the{" "}
          <TextLink href="/api-reference">API reference</TextLink>. A token set in{" "}
          <code>LANDFALL_API_TOKEN</code> is not listed here.
        </>
      }
      actions={<NewTokenButton />}
    >
      <PagedTable
        path="/tokens"
        label="API tokens"
        columns={["Name", "Token", "Scopes", "Last used", "Made"]}
        actions
        empty={
          <EmptyState title="No tokens yet">
            Give each app a token of its own, with only the scopes that it needs.
          </EmptyState>
        }
      >
        {(token) => (
          <>
            <Td className={token.revokedAt ? "text-muted line-through" : "font-medium"}>{token.name}</Td>
            <Td className="font-mono text-muted text-xs">lf_…{token.ending}</Td>
            <Td>
              <div className="flex gap-1">
                {token.scopes.includes("admin") ? (
                  <Badge tone="info">admin</Badge>
                ) : (
                  token.scopes.map((scope) => <Badge key={scope}>{scope}</Badge>)
                )}
              </div>
            </Td>
            <Td className="text-muted">
              {token.lastUsedAt ? <RelativeTime time={token.lastUsedAt} /> : "never"}
            </Td>
            <Td className="text-muted">
              <RelativeTime time={token.createdAt} /> by {token.createdBy}
              {token.owner && token.owner !== token.createdBy && ` for ${token.owner}`}{" "}
              {token.ownerLeft && !token.revokedAt && <Badge tone="warn">no longer an admin</Badge>}
            </Td>
            <Td className="text-right">
              {token.revokedAt ? (
                <span className="text-muted">
                  revoked <RelativeTime time={token.revokedAt} />
                </span>
              ) : (
                <DeleteButton path={`/tokens/${token.id}`} verb="Revoke" what={token.name}>
                  Whatever uses it is refused from now on. This cannot be undone.
                </DeleteButton>
              )}
            </Td>
          </>
        )}
      </PagedTable>
    </Section>
  );
}
