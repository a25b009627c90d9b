"use client";

import { CodeBlock } from "@/components/ui/code-block";
import { CopyButton } from "@/components/ui/copy";
import { TextLink } from "@/components/ui/text-link";
import { sourcePath } from "@/lib/sources/paths";
import type { ProviderView, SourceView } from "@/lib/sources/schemas";

const Code = ({ children }: { children: string }) => (
  <code className="font-mono text-[0.9em]">{children}</code>
);

function PublicUrlHelp() {
  return (
    <details className="rounded-md bg-warn-soft px-3 py-2">
      <summary>
        <span className="font-medium">Providers can reach only a public HTTPS URL.</span> See how to get one.
      </summary>
      <ol className="wrap-anywhere mt-2 flex list-decimal flex-col gap-1 pl-5">
        <li>
          Start Landfall with <Code>LANDFALL_WEBHOOK_PORT=3001</Code>. That port serves webhooks only, so the
          dashboard stays private.
        </li>
        <li>
          Point a tunnel or reverse proxy at it, such as{" "}
          <Code>cloudflared tunnel --url http://127.0.0.1:3001</Code> or <Code>ngrok http 3001</Code>.
        </li>
        <li>
          Set <Code>LANDFALL_PUBLIC_URL</Code> to the https address that it gives, and restart. The URL above
          then starts with it.
        </li>
      </ol>
    </details>
  );
}

/** Where the URL is itself the value of a parameter, its own query has to be escaped. */
function exampleRequest({ requestExample }: ProviderView, url: string): string {
  const isParameter = requestExample.includes("={url}");
  return requestExample.replace("{url}", () => (isParameter ? encodeURIComponent(url) : url));
}

function LabelHelp({ source, provider }: { source: SourceView; provider: ProviderView }) {
  if (!provider.queryExample) {
    return (
      <p className="text-muted">
        This URL is the same for every job. To label a job with its customer, send metadata to{" "}
        <Code>POST /api/v1/jobs</Code>.
      </p>
    );
  }
  if (!source.urlMetadata) {
    return (
      <p className="text-muted">
        A query such as <Code>?customer=acme</Code> can label a job. For that, turn on “Take metadata from the
        webhook URL” in <TextLink href={sourcePath(source.slug, "settings")}>this source's settings</TextLink>
        .
      </p>
    );
  }
  return (
    <p className="wrap-anywhere text-muted">
      The query <Code>{`?${provider.queryExample}`}</Code> is optional, and its keys are yours to choose. It
      becomes the job's metadata, so you can find a customer's jobs and see what they cost.
    </p>
  );
}

/** A source's URL, and where it goes in the provider's request. */
export function WebhookUrl({ source, provider }: { source: SourceView; provider: ProviderView }) {
  const { webhookUrl, urlMetadata } = source;
  const query = urlMetadata && provider.queryExample ? `?${provider.queryExample}` : "";
  return (
    <div className="flex min-w-0 flex-col gap-2">
      <div className="flex items-center gap-2 rounded-md border bg-surface py-1.5 pr-2 pl-3">
        <code className="wrap-anywhere min-w-0 flex-1 font-mono text-[0.9em]">{webhookUrl}</code>
        <CopyButton text={webhookUrl}>Copy URL</CopyButton>
      </div>
      {!webhookUrl.startsWith("https:") && <PublicUrlHelp />}
      <p className="text-muted">For example:</p>
      <CodeBlock code={exampleRequest(provider, webhookUrl + query)} copy={false} />
      <LabelHelp source={source} provider={provider} />
    </div>
  );
}
