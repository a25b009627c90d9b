"use client";

import { Download } from "lucide-react";
import { useQueryState } from "nuqs";
import { apiUrl, useApi } from "@/components/ui/api";
import { buttonClass } from "@/components/ui/button";
import { Hint } from "@/components/ui/hint";
import { Card, PageHeader, Section } from "@/components/ui/layout";
import { SearchInput } from "@/components/ui/search-input";
import { Loaded, NoMatches } from "@/components/ui/states";
import { TextLink } from "@/components/ui/text-link";
import type { ApiDocument } from "@/lib/api/openapi/types";
import { OperationView, type Route } from "./operation-view";
import { resolveReferences } from "./resolve-references";

/** What an app's author needs comes first; the rest follow in the document's order. */
const FIRST_TAGS = ["jobs", "to your app", "webhooks", "deliveries", "sources", "destinations"];

function groupsOf(document: ApiDocument, search: string): [string, Route[]][] {
  const { paths, webhooks } = resolveReferences(document);
  const groups = new Map<string, Route[]>(FIRST_TAGS.map((tag) => [tag, []]));
  for (const [path, methods] of Object.entries({ ...paths, ...webhooks })) {
    for (const [method, operation] of Object.entries(methods)) {
      if (!`${method} ${path} ${operation.summary}`.toLowerCase().includes(search)) continue;
      const tag = operation.tags[0] ?? "";
      groups.set(tag, [...(groups.get(tag) ?? []), { method: method.toUpperCase(), path, operation }]);
    }
  }
  return [...groups].filter(([, routes]) => routes.length > 0);
}

export function ApiReference() {
  const query = useApi("/openapi.json", { later: true });
  const [search, setSearch] = useQueryState("q", { defaultValue: "" });
  return (
    <div className="mx-auto flex w-full max-w-5xl flex-col gap-6">
      <PageHeader
        title="API reference"
        description={
          <>
            Send an <TextLink href="/settings/tokens">API token</TextLink> with the scope shown.
            <Hint about="the API">
              Lists are paged by <code>limit</code> and <code>cursor</code>. An error is{" "}
              <code>{'{"error": {"code", "message"}}'}</code>. In the examples, replace the words in capitals.
            </Hint>
          </>
        }
        actions={
          <>
            <SearchInput label="Search the routes" value={search} onChange={setSearch} />
            <a href={apiUrl("/openapi.json")} download="landfall-openapi.json" className={buttonClass()}>
              <Download /> OpenAPI 3.1
            </a>
          </>
        }
      />
      <Loaded query={query}>
        {(document) => {
          const groups = groupsOf(document, search.trim().toLowerCase());
          if (groups.length === 0) return <NoMatches onClear={() => setSearch("")} />;
          return groups.map(([tag, routes]) => (
            <Section key={tag} title={tag.charAt(0).toUpperCase() + tag.slice(1)}>
              <Card flush>
                {routes.map((route) => (
                  <OperationView key={route.operation.operationId} {...route} />
                ))}
              </Card>
            </Section>
          ));
        }}
      </Loaded>
    </div>
  );
}
