"use client";

import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { useMemo, useState } from "react";
import { Button } from "./button";
import { CodeBlock } from "./code-block";
import { CopyButton } from "./copy";
import { formatCount } from "./format";
import { isContainer, isJson, type Member, membersOf, rootOf } from "./json-outline";

const MEMBERS_AT_A_TIME = 100;
const FIRST_CHARACTERS = 500;
const MORE_CHARACTERS = 50_000;
/** A value starts open if it is at most this deep, and its parent's text at most this long. */
const OPEN_DEPTH = 5;
const OPEN_LENGTH = 8_000;

function Clipped({ text, className }: { text: string; className?: string }) {
  const [shown, setShown] = useState(FIRST_CHARACTERS);
  return (
    <span className={className}>
      {text.slice(0, shown)}
      {text.length > shown && (
        <button
          type="button"
          className="link ml-1 font-sans"
          onClick={() => setShown(shown + MORE_CHARACTERS)}
        >
          {formatCount(text.length - shown)} more characters
        </button>
      )}
    </span>
  );
}

interface NodeProps {
  text: string;
  member: Member;
  depth: number;
  startsOpen: boolean;
}

function Members({ text, member, depth }: Omit<NodeProps, "startsOpen">) {
  const [limit, setLimit] = useState(MEMBERS_AT_A_TIME);
  const { members, hasMore } = useMemo(
    () => membersOf(text, member.start, limit),
    [text, member.start, limit],
  );
  const startsOpen = depth < OPEN_DEPTH && member.end - member.start <= OPEN_LENGTH;
  return (
    <div className="ml-1.5 border-l pl-2">
      {members.map((child) => (
        <Node key={child.start} text={text} member={child} depth={depth + 1} startsOpen={startsOpen} />
      ))}
      {hasMore && (
        <button
          type="button"
          className="link ml-4 min-h-6 font-sans"
          onClick={() => setLimit(limit + 5 * MEMBERS_AT_A_TIME)}
        >
          Show more
        </button>
      )}
    </div>
  );
}

function Node({ text, member, depth, startsOpen }: NodeProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  const { key, start, end } = member;
  if (!isContainer(text, start) || end - start === 2) {
    return (
      <div className="wrap-anywhere whitespace-pre-wrap pl-4">
        {key && <Clipped text={`${key}: `} />}
        <Clipped
          text={text.slice(start, end)}
          className={text[start] === '"' ? "text-good" : "text-accent"}
        />
      </div>
    );
  }
  const opening = `${key ? `${key.slice(0, FIRST_CHARACTERS)}: ` : ""}${text[start]}`;
  return (
    <div className="min-w-48">
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        className="wrap-anywhere flex w-full items-center gap-1 rounded text-left hover:bg-surface"
      >
        <ChevronRight className={clsx("size-3 text-muted", isOpen && "rotate-90")} />
        {isOpen ? opening : `${opening} … ${text[end - 1]}`}
      </button>
      {isOpen && (
        <>
          <Members text={text} member={member} depth={depth} />
          <div className="pl-4">{text[end - 1]}</div>
        </>
      )}
    </div>
  );
}

/** Shows JSON as a tree of the text's own characters, and anything else as plain text. Only what is open is laid out. */
export function JsonView({ text }: { text: string }) {
  const json = text.replace(/^\uFEFF/, "");
  const isValid = useMemo(() => isJson(json), [json]);
  const [showsText, setShowsText] = useState(false);
  if (!isValid) return <CodeBlock code={text} />;
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      {showsText ? (
        <CodeBlock code={text} copy={false} />
      ) : (
        <div
          data-own-keys
          className="max-h-128 overflow-auto rounded-md border bg-subtle p-2 font-mono text-xs/5"
        >
          <Node text={json} member={{ key: null, ...rootOf(json) }} depth={0} startsOpen />
        </div>
      )}
      <div className="flex gap-2">
        <Button size="sm" onClick={() => setShowsText(!showsText)}>
          {showsText ? "Show as a tree" : "Show the exact text"}
        </Button>
        <CopyButton text={text} />
      </div>
    </div>
  );
}
