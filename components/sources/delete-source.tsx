"use client";

import { useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { plural } from "@/components/ui/format";
import { useAction } from "@/components/ui/use-action";
import type { SourceView } from "@/lib/sources/schemas";

export function DeleteSource({ source: { slug, rejected } }: { source: SourceView }) {
  const router = useRouter();
  const client = useQueryClient();
  const [isOpen, setOpen] = useState(false);
  // Not useApiMutation, which would read this page's parts again after they have gone.
  const remove = useAction({
    mutationFn: () => api("DELETE", `/sources/${slug}`),
    onSuccess() {
      client.invalidateQueries({ queryKey: ["api"], refetchType: "none" });
      router.replace("/sources");
    },
  });
  return (
    <>
      <Button variant="danger" needs="admin" onClick={() => setOpen(true)}>
        Delete…
      </Button>
      <Confirm
        open={isOpen}
        onClose={() => setOpen(false)}
        title={`Delete ${slug}?`}
        confirmLabel="Delete"
        danger
        onConfirm={() => remove.mutate()}
        busy={remove.isPending || remove.isSuccess}
        error={remove.error}
      >
        <p>Its secrets, API key, settings and test events are deleted with it.</p>
        {rejected > 0 && (
          <p>
            Its {plural(rejected, "rejected delivery is", "rejected deliveries are")} kept, and can be
            recovered if you add a source with this slug again.
          </p>
        )}
      </Confirm>
    </>
  );
}
