"use client";

import { useState } from "react";
import { Button } from "./button";
import { CopyButton } from "./copy";
import { formatCount } from "./format";

/** Laying out megabytes of text at once would freeze the page. */
const CHARACTERS_AT_A_TIME = 100_000;

export function CodeBlock({ code, copy = true }: { code: string; copy?: boolean }) {
  const [shown, setShown] = useState(CHARACTERS_AT_A_TIME);
  return (
    <div className="flex min-w-0 items-start rounded-md border bg-subtle">
      <div className="min-w-0 flex-1">
        <pre
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
          tabIndex={0}
          data-own-keys
          className="wrap-anywhere max-h-96 overflow-auto whitespace-pre-wrap p-3 font-mono text-xs/5"
        >
          {code.slice(0, shown)}
        </pre>
        {code.length > shown && (
          <Button size="sm" className="m-2" onClick={() => setShown(shown + CHARACTERS_AT_A_TIME)}>
            Show more ({formatCount(code.length - shown)} characters left)
          </Button>
        )}
      </div>
      {copy && <CopyButton text={code} className="m-2" />}
    </div>
  );
}
