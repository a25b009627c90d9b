"use client";

import { useMemo } from "react";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { useBytes } from "@/components/ui/use-bytes";
import { compareBodies } from "./compare-bodies";

const SUMMARIES = {
  identical: "The body is the same as the first delivery's, byte for byte.",
  spelling: "The body differs from the first delivery's only in white space or encoding.",
  too_different:
    "The body differs from the first delivery's in too many places to show. Download both to compare them.",
};

const LINE_LOOKS = { "+": "bg-good-soft text-good", "-": "bg-bad-soft text-bad", " ": "text-muted" };

export function BodyDifference({ firstId, repeatId }: { firstId: string; repeatId: string }) {
  const first = useBytes(`/deliveries/${firstId}/body`);
  const repeat = useBytes(`/deliveries/${repeatId}/body`);
  const comparison = useMemo(
    () => first.data && repeat.data && compareBodies(first.data.bytes, repeat.data.bytes),
    [first.data, repeat.data],
  );
  const error = first.error ?? repeat.error;

  if (error) return <Notice tone="neutral">The two bodies cannot be compared. {error.message}</Notice>;
  if (!comparison) return null;
  if (typeof comparison === "string") return <Notice tone="neutral">{SUMMARIES[comparison]}</Notice>;
  return (
    <Section title="Difference from the first delivery">
      <pre className="wrap-anywhere whitespace-pre-wrap rounded-md border py-2 font-mono text-xs/5">
        {comparison.map(({ sign, text }, index) => (
          <span key={index} className={`block px-2 ${LINE_LOOKS[sign]}`}>
            {sign} {text}
          </span>
        ))}
      </pre>
    </Section>
  );
}
