"use client";

import { CodeBlock } from "@/components/ui/code-block";
import { CopyButton } from "@/components/ui/copy";
import type { ProviderView, SourceView } from "@/lib/sources/schemas";

const Code = ({ children }: { children: string }) => (
  <code className="font-mono text-[0.9em]">{children}</code>
);

function PublicUrlHelp() {
  return (
    <details className="rounded-md bg-warn-soft px-3 py-2">
      <summary>
        <span className="font-medium">Providers need a public HTTPS URL, and this is not one.</span> See how
        to get it.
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

/** A source's URL, and where it goes in the provider's request. */
export function WebhookUrl({
  source: { webhookUrl },
  provider,
}: {
  source: SourceView;
  provider: ProviderView;
}) {
  return (
    <div className="flex min-w-0 flex-col gap-2">
      <div className="flex items-center gap-2 rounded-md border py-1.5 pr-2 pl-3">
        <code className="wrap-anywhere min-w-0 flex-1 font-mono text-[0.9em]">{webhookUrl}</code>
        <CopyButton text={webhookUrl}>Copy URL</CopyButton>
      </div>
      {!webhookUrl.startsWith("https:") && <PublicUrlHelp />}
      <p className="text-muted">Where it goes:</p>
      <CodeBlock code={provider.requestExample.replace("{url}", () => webhookUrl)} copy={false} />
    </div>
  );
}
