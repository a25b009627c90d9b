"use client";

import clsx from "clsx";
import { type ComponentProps, type KeyboardEvent, type MouseEvent, type ReactNode, useId } from "react";
import { Button, type Look } from "./button";

/** The look of a `Button`, a `ButtonLink` or `buttonClass` inside a menu. */
export const MENU_ITEM: Look = { variant: "ghost", className: "w-full justify-start! font-normal text-ink!" };

interface MenuProps extends ComponentProps<typeof Button> {
  /** What the button shows. */
  trigger: ReactNode;
  /** Under which of the button's ends the menu hangs. */
  align?: "start" | "end";
}

function step(event: KeyboardEvent<HTMLElement>) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const items = [
    ...event.currentTarget.querySelectorAll<HTMLElement>(":popover-open :is(a, button:enabled)"),
  ];
  if (!by || items.length === 0) return;
  event.preventDefault();
  const at = items.indexOf(event.target as HTMLElement);
  items.at(at < 0 && by < 0 ? -1 : (at + by) % items.length)?.focus();
}

function closeOnPick({ target, currentTarget }: MouseEvent<HTMLElement>) {
  if ((target as Element).closest("a, button:not([data-keeps-menu])")) currentTarget.hidePopover();
}

/** A button that opens a list of actions, which closes when one is picked. Render an action's dialog outside it. */
export function Menu({ trigger, align = "end", children, ...button }: MenuProps) {
  const id = useId();
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it moves the focus among the buttons inside
    <div className="contents" onKeyDown={step}>
      <Button {...button} popoverTarget={id}>
        {trigger}
      </Button>
      <div
        id={id}
        popover="auto"
        // Before the item's own handler, so that a dialog which it opens returns the focus to the button.
        onClickCapture={closeOnPick}
        className={clsx(
          "w-60 p-1 [&>hr]:-mx-1 [&>hr]:my-1",
          align === "end" ? "[position-area:bottom_span-left]" : "[position-area:bottom_span-right]",
        )}
      >
        {children}
      </div>
    </div>
  );
}
