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
        columns={["Name", "Scopes", "Last used", "Created"]}
        actions
        empty={
          <EmptyState title="No tokens yet">
            Give each app a token of its own, with only the scopes that it needs.
          </EmptyState>
        }
      >
        {(token) => (
          <>
            <Td className="wrap-anywhere w-full md:w-1/4 md:py-2">
              <p className={token.revokedAt ? "text-muted line-through" : "font-medium"}>{token.name}</p>
              <p className="font-mono text-muted text-xs">lf_…{token.ending}</p>
            </Td>
            <Td>{token.scopes.includes("admin") ? "admin" : token.scopes.join(", ")}</Td>
            <Td data-label="Last used" className="text-muted">
              {token.lastUsedAt ? <RelativeTime time={token.lastUsedAt} /> : "never"}
            </Td>
            <Td data-label="Created" className="wrap-anywhere text-muted md:w-1/3">
              <RelativeTime time={token.createdAt} /> by {token.createdBy}
              {token.owner && token.owner !== token.createdBy && ` for ${token.owner}`}{" "}
              {token.ownerLeft && !token.revokedAt && <Badge tone="warn">no longer an admin</Badge>}
            </Td>
            <Td className="ml-auto text-right">
              {token.revokedAt ? (
                <span className="text-muted">
                  revoked <RelativeTime time={token.revokedAt} />
                </span>
              ) : (
                <DeleteButton path={`/tokens/${token.id}`} verb="Revoke" what={token.name}>
                  Anything that uses this token stops working. This cannot be undone.
                </DeleteButton>
              )}
            </Td>
          </>
        )}
      </PagedTable>
    </Section>
  );
}
