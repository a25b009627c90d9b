"use client";

import { useRouter } from "next/navigation";
import { useState } from "react";
import { api, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Confirm, Dialog, DialogActions } from "@/components/ui/dialog";
import { Field, Select } from "@/components/ui/form";
import { useAction } from "@/components/ui/use-action";
import type { Destination } from "@/lib/forwarding/schemas";
import { DestinationForm } from "./destination-form";
import { cappedCount } from "./destination-status";
import { NewSecret } from "./new-secret";

interface Props {
  destination: Destination;
  onClose: () => void;
}

export function EditDestination({ destination, onClose }: Props) {
  const save = useApiMutation("PATCH", `/destinations/${destination.id}`, {
    onSuccess: onClose,
  });
  return (
    <Dialog open onClose={onClose} title={`Edit ${destination.name}`}>
      <DestinationForm destination={destination} save={save} onCancel={onClose} />
    </Dialog>
  );
}

export function RotateSecret({ destination, onClose }: Props) {
  const [overlapHours, setOverlapHours] = useState(24);
  const rotate = useApiMutation("POST", `/destinations/${destination.id}/rotate`);
  if (rotate.data) {
    return (
      <Dialog open onClose={onClose} title="The secret was rotated">
        <NewSecret secret={rotate.data.secret} />
        <DialogActions>
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </DialogActions>
      </Dialog>
    );
  }
  return (
    <Confirm
      open
      onClose={onClose}
      title="Rotate the signing secret"
      confirmLabel="Rotate"
      busy={rotate.isPending}
      error={rotate.error}
      onConfirm={() => rotate.mutate({ overlapHours })}
    >
      <p>
        You get a new secret. For the time that you choose, forwards are signed with both, so your app can
        switch without missing any.
      </p>
      {destination.previousSecretUntil && (
        <p>The secret from before the last rotation stops working at once.</p>
      )}
      <Field label="Keep signing with the current secret">
        <Select value={overlapHours} onChange={({ target }) => setOverlapHours(Number(target.value))}>
          <option value={0}>No, it has leaked</option>
          <option value={1}>For an hour</option>
          <option value={24}>For a day</option>
          <option value={168}>For a week</option>
        </Select>
      </Field>
    </Confirm>
  );
}

export function DeleteDestination({ destination, onClose }: Props) {
  const router = useRouter();
  // Not useApiMutation, which would read this page's forwards again after they have gone.
  const remove = useAction({
    mutationFn: () => api("DELETE", `/destinations/${destination.id}`),
    onSuccess: () => router.replace("/destinations"),
  });
  const { pending, retrying, dead } = destination.counts;
  const undelivered = pending + retrying + dead;
  return (
    <Confirm
      open
      danger
      onClose={onClose}
      title={`Delete ${destination.name}?`}
      confirmLabel="Delete"
      busy={remove.isPending || remove.isSuccess}
      error={remove.error}
      onConfirm={remove.mutate}
    >
      <p>Its forwards and their attempts are deleted with it. The jobs stay.</p>
      {undelivered > 0 && (
        <p>
          Forwards that will never be delivered: {cappedCount(undelivered)}. Pause it instead to keep them.
        </p>
      )}
    </Confirm>
  );
}
