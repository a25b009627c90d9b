"use client";

import clsx from "clsx";
import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Button } from "./button";
import { ErrorNotice } from "./notice";

interface DialogProps {
  open: boolean;
  onClose: () => void;
  title: ReactNode;
  wide?: boolean;
  children: ReactNode;
}

/** Its children exist only while it is open, so a form inside starts afresh each time. */
export function Dialog({ open, ...props }: DialogProps) {
  return open ? <OpenDialog {...props} /> : null;
}

function OpenDialog({ onClose, title, wide, children }: Omit<DialogProps, "open">) {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Closing it before it leaves the page is what returns the focus.
    return () => dialog?.close();
  }, []);

  return (
    <dialog
      ref={ref}
      aria-labelledby={titleId}
      onClose={(event) => event.target === ref.current && !event.currentTarget.open && onClose()}
      className={clsx(
        "m-auto w-[calc(100%-2rem)] cursor-auto whitespace-normal rounded-xl border bg-surface p-5 text-left font-normal font-sans text-ink text-sm shadow-xl backdrop:bg-[#0008]",
        wide ? "max-w-3xl" : "max-w-lg",
      )}
    >
      <h2 id={titleId} className="wrap-anywhere mb-3 pr-8 font-semibold text-base">
        {title}
      </h2>
      <div className="flex flex-col gap-3">{children}</div>
      <Button
        variant="ghost"
        size="sm"
        aria-label="Close"
        onClick={onClose}
        className="absolute top-4 right-3"
      >
        <X />
      </Button>
    </dialog>
  );
}

export function DialogActions({ children }: { children: ReactNode }) {
  return <div className="mt-1 flex flex-wrap justify-end gap-2">{children}</div>;
}

interface ConfirmProps extends DialogProps {
  confirmLabel: string;
  onConfirm: () => void;
  danger?: boolean;
  busy?: boolean;
  disabled?: boolean;
  error?: Error | null;
}

export function Confirm({
  confirmLabel,
  onConfirm,
  danger,
  busy,
  disabled,
  error,
  children,
  ...dialog
}: ConfirmProps) {
  return (
    <Dialog {...dialog}>
      {children}
      <ErrorNotice error={error} />
      <DialogActions>
        <Button onClick={dialog.onClose}>Cancel</Button>
        <Button
          variant={danger ? "danger" : "primary"}
          busy={busy}
          disabled={disabled}
          onClick={() => onConfirm()}
        >
          {confirmLabel}
        </Button>
      </DialogActions>
    </Dialog>
  );
}

interface SubmitOrCancelProps {
  request: { error: Error | null; isPending: boolean };
  onCancel: () => void;
  /** As for `ErrorNotice`. */
  fields?: Record<string, string>;
  children: ReactNode;
}

/** The end of a form in a dialog: why its request failed, if it did, and the two buttons. */
export function SubmitOrCancel({ request, onCancel, fields, children }: SubmitOrCancelProps) {
  return (
    <>
      <ErrorNotice error={request.error} fields={fields} />
      <DialogActions>
        <Button onClick={onCancel}>Cancel</Button>
        <Button type="submit" variant="primary" busy={request.isPending}>
          {children}
        </Button>
      </DialogActions>
    </>
  );
}
