import { CodeBlock } from "@/components/ui/code-block";
import { Notice } from "@/components/ui/notice";

export function NewSecret({ secret }: { secret: string }) {
  return (
    <>
      <Notice tone="warn" title="Copy the signing secret now">
        It is not shown again. Your app verifies each forward with it, using any Standard Webhooks library.
      </Notice>
      <CodeBlock code={secret} />
    </>
  );
}
