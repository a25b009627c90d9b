"use client";

import { Plus } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Dialog, SubmitOrCancel } from "@/components/ui/dialog";
import { Field, Input, Select } from "@/components/ui/form";
import { sourcePath } from "@/lib/sources/paths";
import type { SourceView } from "@/lib/sources/schemas";
import { useProviders, useSources } from "./use-sources";

interface AddSourceProps {
  slug?: string;
  /** Do not go on to the new source's page. */
  staysHere?: boolean;
}

/** The provider's name, with a number if that is taken. */
export function freeSlug(provider: string, sources: SourceView[]): string {
  let slug = provider;
  for (let number = 2; sources.some((source) => source.slug === slug); number++)
    slug = `${provider}-${number}`;
  return slug;
}

function AddSourceForm({ slug: given, staysHere, onClose }: AddSourceProps & { onClose: () => void }) {
  const router = useRouter();
  const providers = useProviders();
  const sources = useSources().data?.data ?? [];
  const [chosen, setChosen] = useState<string>();
  const [typed, setTyped] = useState(given || undefined);
  const provider = chosen ?? providers[0]?.name ?? "";
  const slug = typed ?? freeSlug(provider, sources);
  const create = useApiMutation("POST", "/sources", {
    onSuccess(source) {
      onClose();
      if (!staysHere) router.push(sourcePath(source.slug));
    },
  });

  return (
    <form
      className="flex flex-col gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        create.mutate({ slug, provider });
      }}
    >
      <Field label="Provider">
        <Select value={provider} onChange={(event) => setChosen(event.target.value)}>
          {providers.map(({ name, label }) => (
            <option key={name} value={name}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      <Field
        label="Slug"
        hint="The source's name, and the last part of its webhook URL. You cannot change the slug or the provider later."
      >
        <Input
          required
          value={slug}
          onChange={(event) => setTyped(event.target.value)}
          className="font-mono"
        />
      </Field>
      <SubmitOrCancel
        request={create}
        onCancel={onClose}
        fields={{ slug: "The slug", provider: "The provider" }}
      >
        Add
      </SubmitOrCancel>
    </form>
  );
}

export function AddSource(props: AddSourceProps) {
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <Button variant={props.staysHere ? "secondary" : "primary"} needs="admin" onClick={() => setOpen(true)}>
        <Plus /> Add a source
      </Button>
      <Dialog open={isOpen} onClose={close} title="Add a source">
        <AddSourceForm {...props} onClose={close} />
      </Dialog>
    </>
  );
}
