"use client";

import { useState } from "react";
import { Button } from "@/components/ui/button";
import { formatCount } from "@/components/ui/format";
import { Section } from "@/components/ui/layout";
import type { Job } from "@/lib/jobs/schemas";
import { CopyFiles, ReplaceLinks } from "./file-actions";
import { OutputCard } from "./output-card";

const FIRST_SHOWN = 6;
const MORE_SHOWN = 48;

function describeStates({ outputs }: Job): string {
  const counts = new Map<string, number>();
  for (const { file } of outputs) {
    const name = file?.state.replace("failed", "lost") ?? "not copied";
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return [...counts].map(([name, count]) => `${formatCount(count)} ${name}`).join(", ");
}

export function JobOutputs({ job }: { job: Job }) {
  const [shown, setShown] = useState(FIRST_SHOWN);
  const { outputs } = job;
  if (outputs.length === 0) return null;
  return (
    <Section title="Outputs" description={outputs.length > FIRST_SHOWN && describeStates(job)}>
      <div className="flex flex-wrap items-start gap-3">
        {outputs.slice(0, shown).map((output, index) => (
          <OutputCard key={output.file?.key ?? output.url} job={job} output={output} index={index} />
        ))}
      </div>
      {outputs.length > shown && (
        <Button onClick={() => setShown(shown + MORE_SHOWN)}>
          Show {Math.min(MORE_SHOWN, outputs.length - shown)} more
        </Button>
      )}
      <div className="flex flex-wrap items-center gap-2 empty:hidden">
        <CopyFiles job={job} />
        <ReplaceLinks job={job} />
      </div>
    </Section>
  );
}
