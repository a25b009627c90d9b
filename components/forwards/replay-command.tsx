"use client";

import { useState } from "react";
import { CodeBlock } from "@/components/ui/code-block";
import { Field, Input } from "@/components/ui/form";
import type { Forward } from "@/lib/forwarding/schemas";
import { replayCommand } from "./commands";

const USUAL_APP = "http://127.0.0.1:4000/webhooks/landfall";
/** It is the same app for the next job. */
let lastEntered = USUAL_APP;

export function ReplayCommand({ forward }: { forward: Forward }) {
  const [app, setApp] = useState(lastEntered);
  return (
    <>
      <Field
        label="Replay to an app on your machine"
        hint="This command sends the job as it is now, signed with the command's own secret. Set LANDFALL_API_TOKEN first."
      >
        <Input
          inputMode="url"
          placeholder={USUAL_APP}
          value={app}
          onChange={({ target }) => {
            setApp(target.value);
            lastEntered = target.value;
          }}
        />
      </Field>
      <CodeBlock code={replayCommand(forward, location.origin, app.trim() || USUAL_APP)} />
    </>
  );
}
