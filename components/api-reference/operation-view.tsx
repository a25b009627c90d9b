"use client";

import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { CodeBlock } from "@/components/ui/code-block";
import type { ApiOperation, Content } from "@/lib/api/openapi/types";
import { curlExample } from "./curl-example";
import { FieldList, SchemaTree } from "./schema-tree";

const METHOD_COLOURS: Record<string, string> = { GET: "text-muted", DELETE: "text-bad" };
const PLACES = { path: "Path", query: "Query", header: "Headers" };

export interface Route {
  method: string;
  path: string;
  operation: ApiOperation;
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="min-w-0">
      <h3 className="mb-1 font-medium">{title}</h3>
      {children}
    </div>
  );
}

function ContentView({ content = {} }: { content?: Content }) {
  const schema = content["application/json"]?.schema;
  if (schema) return <SchemaTree schema={schema} />;
  return <p className="font-mono text-muted text-xs">{Object.keys(content).join(", ")}</p>;
}

function Details({ method, path, operation, scope }: Route & { scope?: string }) {
  const { description, parameters, requestBody, responses } = operation;
  const [success, ...others] = Object.entries(responses).sort(([a], [b]) => a.localeCompare(b));
  return (
    <div className="wrap-anywhere grid grid-cols-1 items-start gap-x-8 gap-y-4 border-t bg-page p-4 lg:grid-cols-2">
      <div className="flex min-w-0 flex-col gap-4">
        {description && <p>{description}</p>}
        {scope && <p className="text-muted">Needs a token with the {scope} scope.</p>}
        {path.startsWith("/api/v1/") && (
          <CodeBlock code={curlExample(location.origin, method, path, operation)} />
        )}
        {Object.entries(PLACES).map(([place, title]) => {
          const fields = parameters.filter((parameter) => parameter.in === place);
          return (
            fields.length > 0 && (
              <Part key={place} title={title}>
                <FieldList fields={fields} />
              </Part>
            )
          );
        })}
        {requestBody && (
          <Part title="Body">
            <ContentView content={requestBody.content} />
          </Part>
        )}
      </div>
      <div className="flex min-w-0 flex-col gap-4">
        {success && (
          <Part title={`${success[0]}: ${success[1].description}`}>
            <ContentView content={success[1].content} />
          </Part>
        )}
        <ul className="text-muted">
          {others.map(([status, response]) => (
            <li key={status}>
              {status === "default" ? "Otherwise" : status}: {response.description}
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
}

export function OperationView(route: Route) {
  const { method, path, operation } = route;
  const [isOpen, setOpen] = useState(false);
  const scope = operation.security[0]?.token?.[0];
  return (
    <details
      className="group text-dense not-first:border-t"
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary className="flex cursor-pointer list-none items-start gap-2 px-3 py-2 -outline-offset-2 hover:bg-subtle/60">
        <ChevronRight className="mt-0.5 text-muted group-open:rotate-90" />
        <span
          className={clsx(
            "w-12 shrink-0 font-medium font-mono text-xs/5",
            METHOD_COLOURS[method] ?? "text-accent",
          )}
        >
          {method}
        </span>
        <span className="grid min-w-0 flex-1 grid-cols-1 items-baseline gap-x-4 md:grid-cols-2">
          <span className="wrap-anywhere font-mono text-xs/5">{path}</span>
          <span className="text-muted">{operation.summary}</span>
        </span>
        <span className="w-12 text-right text-muted text-xs/5 max-sm:hidden">{scope}</span>
      </summary>
      {isOpen && <Details {...route} scope={scope} />}
    </details>
  );
}
