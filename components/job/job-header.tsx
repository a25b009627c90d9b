"use client";

import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { PageHeader } from "@/components/ui/layout";

const LONG_PROMPT = { letters: 280, lines: 3 };

function Prompt({ text }: { text: string }) {
  const [isWhole, setWhole] = useState(false);
  const isLong = text.length > LONG_PROMPT.letters || text.split("\n").length > LONG_PROMPT.lines;
  return (
    <div className="max-w-3xl">
      <p
        className={clsx("wrap-anywhere whitespace-pre-wrap text-muted", isLong && !isWhole && "line-clamp-2")}
      >
        <span className="sr-only">Prompt: </span>
        {text}
      </p>
      {isLong && (
        <button
          type="button"
          aria-expanded={isWhole}
          onClick={() => setWhole(!isWhole)}
          className="quiet-link min-h-6 font-medium text-dense"
        >
          {isWhole ? "Show less" : "Show the whole prompt"}
        </button>
      )}
    </div>
  );
}

interface JobHeaderProps {
  title: string;
  isPage: boolean;
  prompt?: string | null;
  actions?: ReactNode;
}

export function JobHeader({ title, isPage, prompt, actions }: JobHeaderProps) {
  return (
    <div className="grid @xl:grid-cols-[minmax(0,1fr)_auto] grid-cols-1 items-end gap-x-4 gap-y-1">
      {isPage ? (
        <>
          <title>{`${title} · Landfall`}</title>
          <PageHeader title={title} back={{ label: "Jobs", href: "/jobs" }} />
        </>
      ) : (
        <h2 className="wrap-anywhere self-center font-semibold text-lg tracking-tight">{title}</h2>
      )}
      {actions && <div className="@max-xl:order-last @max-xl:mt-2">{actions}</div>}
      {prompt && (
        <div className="col-span-full">
          <Prompt text={prompt} />
        </div>
      )}
    </div>
  );
}
