"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { type ReactNode, useEffect, useState } from "react";
import { ApiError } from "@/components/ui/api";
import { remember } from "@/components/ui/preferences";
import { browserTimeZone } from "@/components/ui/time-range";

function createClient() {
  const isWorthRetrying = (error: Error) => !(error instanceof ApiError) || error.status >= 500;
  return new QueryClient({
    defaultOptions: {
      // Landfall is often on the same machine, where "offline" says nothing about reaching it.
      queries: { networkMode: "always", retry: (failures, error) => failures < 1 && isWorthRetrying(error) },
      mutations: { networkMode: "always" },
    },
  });
}

export function Providers({ children }: { children: ReactNode }) {
  const [client] = useState(createClient);
  useEffect(() => remember("timeZone", browserTimeZone()), []);
  return (
    <QueryClientProvider client={client}>
      <NuqsAdapter>{children}</NuqsAdapter>
    </QueryClientProvider>
  );
}
