"use client";

import { useApiMutation } from "@/components/ui/api";
import { ButtonLink } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { DestinationForm } from "./destination-form";
import { NewSecret } from "./new-secret";

export function AddDestination({ onClose }: { onClose: () => void }) {
  const create = useApiMutation("POST", "/destinations");
  const created = create.data;
  return (
    <Dialog open onClose={onClose} title={created ? `${created.name} was added` : "Add a destination"}>
      {created ? (
        <>
          <NewSecret secret={created.secret} />
          <DialogActions>
            <ButtonLink variant="primary" href={`/destinations/${created.id}`}>
              Open the destination
            </ButtonLink>
          </DialogActions>
        </>
      ) : (
        <DestinationForm
          save={{ ...create, mutate: (entered) => create.mutate({ name: "", url: "", ...entered }) }}
          onCancel={onClose}
        />
      )}
    </Dialog>
  );
}
