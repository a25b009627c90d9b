"use client";

import { useState } from "react";
import { Button } from "@/components/ui/button";
import type { Job } from "@/lib/jobs/schemas";
import { CopyFiles, lacksFiles } from "./file-actions";
import { countStates, FileBadge } from "./file-state";
import { OutputCard } from "./output-card";

const FIRST_SHOWN = 6;
const MORE_SHOWN = 48;

export function JobOutputs({ job }: { job: Job }) {
  const [shown, setShown] = useState(FIRST_SHOWN);
  const { outputs } = job;
  if (outputs.length === 0) return null;
  return (
    <section aria-label="Outputs" className="flex min-w-0 flex-col gap-2.5">
      {outputs.length > FIRST_SHOWN && (
        <div className="flex flex-wrap gap-2">
          {countStates(outputs).map((counted) => (
            <FileBadge key={counted.state} {...counted} />
          ))}
        </div>
      )}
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
      {lacksFiles(job) && (
        <div className="flex flex-wrap items-center gap-2 empty:hidden">
          <CopyFiles job={job} />
        </div>
      )}
    </section>
  );
}
