import { type KeyboardEvent, type PointerEvent, useState } from "react";

interface Mark {
  at: number;
  /** Where a drag began. */
  anchor?: number;
  /** A finger cannot point, so its tap shows the values and picks nothing. */
  isTapped?: boolean;
}

const ends = ({ at, anchor = at }: Mark) => [Math.min(at, anchor), Math.max(at, anchor)] as const;

/** Which of a chart's bars are pointed at, tapped, dragged across or reached by the arrow keys. */
export function useMarkedBars(count: number, onPick?: (first: number, last: number) => void) {
  const [kept, setMark] = useState<Mark | null>(null);
  const mark = kept && ends(kept)[1] < count ? kept : null;
  const within = (bar: number) => Math.max(0, Math.min(count - 1, bar));

  function barAt({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    return within(Math.floor(((clientX - left) / width) * count));
  }

  function pick() {
    if (mark) onPick?.(...ends(mark));
    setMark(null);
  }

  const plot = {
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      setMark({ at: barAt(event), anchor: onPick && barAt(event) });
    },
    onPointerMove(event: PointerEvent) {
      const at = barAt(event);
      if (at !== mark?.at) setMark({ at, anchor: event.buttons ? mark?.anchor : undefined });
    },
    onPointerUp({ pointerType }: PointerEvent) {
      if (mark?.anchor === undefined) return;
      if (pointerType === "mouse") pick();
      else setMark({ ...mark, isTapped: true });
    },
    onPointerCancel: () => setMark(null),
    // A finger leaves as soon as it is lifted.
    onPointerLeave: ({ pointerType }: PointerEvent) => pointerType === "mouse" && setMark(null),
    onKeyDown(event: KeyboardEvent) {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step) {
        const anchor = event.shiftKey && onPick ? (mark?.anchor ?? mark?.at) : undefined;
        setMark({ at: mark ? within(mark.at + step) : count - 1, anchor });
      } else if (mark && event.key === "Enter") pick();
      else if (mark && event.key === "Escape") setMark(null);
      else return;
      event.preventDefault();
      event.stopPropagation();
    },
    onBlur: () => setMark(null),
  };

  return { marked: mark && ends(mark), isTapped: mark?.isTapped, pick, plot };
}
