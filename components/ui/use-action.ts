import { type UseMutationOptions, useMutation } from "@tanstack/react-query";
import { useRef } from "react";

/** A reply can come between the two halves of a double click or a bouncing key. */
const REPEAT_MS = 600;

/** `useMutation`, except that `mutate` drops a repeat of a request that is under way or has just succeeded. */
export function useAction<Reply = unknown, Failure = Error, Body = void>(
  options: UseMutationOptions<Reply, Failure, Body>,
) {
  const { mutateAsync, ...action } = useMutation(options);
  const blockedUntil = useRef(new Map<string, number>()).current;

  const mutate: typeof action.mutate = (...[body, callbacks]) => {
    const request = JSON.stringify([options.mutationKey, body]);
    const now = performance.now();
    if (now < (blockedUntil.get(request) ?? 0)) return;
    // Going back to an earlier request, as in pause, resume, pause, is no repeat.
    for (const [other, until] of blockedUntil) if (Number.isFinite(until)) blockedUntil.delete(other);
    blockedUntil.set(request, Number.POSITIVE_INFINITY);
    mutateAsync(body as Body, callbacks).then(
      () => blockedUntil.set(request, now + REPEAT_MS),
      () => blockedUntil.delete(request),
    );
  };
  return { ...action, mutate };
}
