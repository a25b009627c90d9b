"use client";

import { CircleCheck, CircleDashed, CircleMinus, CircleX, Moon, TriangleAlert } from "lucide-react";
import { apiPath, useApi } from "@/components/ui/api";
import { Status } from "@/components/ui/badge";
import { useClock } from "@/components/ui/relative-time";
import type { Concern } from "@/lib/overview/schemas";
import type { SourceView } from "@/lib/sources/schemas";
import { concernsAbout, sourceState } from "./source-state";

const QUIET_AFTER_MS = 86_400_000;

const LOOKS = {
  broken: { tone: "bad", icon: CircleX },
  troubled: { tone: "warn", icon: TriangleAlert },
  receiving: { tone: "good", icon: CircleCheck },
  waiting: { tone: "info", icon: CircleDashed },
  quiet: { tone: "neutral", icon: Moon },
  unused: { tone: "neutral", icon: CircleMinus },
} as const;

/** What needs attention at this source, including what was dismissed from the Overview. */
export function useConcerns(slug: string): Concern[] {
  const path = apiPath("/overview/attention", { includeDismissed: true });
  return concernsAbout(slug, useApi(path, { live: 5_000 }).data?.data ?? []);
}

export function SourceStatus({ source }: { source: SourceView }) {
  const concerns = useConcerns(source.slug);
  const isQuiet = useClock((now) => now - Date.parse(source.lastDeliveryAt ?? "") > QUIET_AFTER_MS);
  const { look, words } = sourceState(source, concerns, isQuiet);
  return <Status {...LOOKS[look]}>{words}</Status>;
}
