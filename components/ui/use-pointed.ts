import { type PointerEvent, useState } from "react";

/** Whether a mouse is over the element that gets these handlers. Its rows must keep their places meanwhile. */
export function usePointed() {
  const [isPointedAt, setPointedAt] = useState(false);
  const handlers = {
    onPointerMove: (event: PointerEvent) => setPointedAt(event.pointerType !== "touch"),
    onPointerLeave: () => setPointedAt(false),
  };
  return [isPointedAt, handlers] as const;
}
