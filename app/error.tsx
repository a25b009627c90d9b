"use client";

import { LoadError } from "@/components/ui/states";

export default function ErrorPage() {
  const error = new Error("The page could not be shown. Check that Landfall and its database are running.");
  return (
    <main className="pt-24">
      <h1 className="sr-only">Error</h1>
      <LoadError error={error} retry={() => window.location.reload()} />
    </main>
  );
}
