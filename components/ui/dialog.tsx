"use client";

import clsx from "clsx";
import { X } from "lucide-react";
import { type ComponentProps, type ReactNode, useId, useLayoutEffect, useRef } from "react";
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

/** The bare frame of a dialog, which is open for as long as it is rendered. */
export function Modal({ onClose, className, ...props }: ComponentProps<"dialog"> & { onClose: () => void }) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Closing it before it leaves the page is what returns the focus.
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      {...props}
      ref={ref}
      onClose={(event) => event.target === ref.current && !event.currentTarget.open && onClose()}
      className={clsx(
        "w-[calc(100%-2rem)] cursor-auto whitespace-normal rounded-xl border border-line-strong bg-surface text-left font-normal font-sans text-ink text-sm shadow-2xl backdrop:bg-[#0006]",
        className,
      )}
    />
  );
}

function OpenDialog({ onClose, title, wide, children }: Omit<DialogProps, "open">) {
  const titleId = useId();
  return (
    <Modal
      aria-labelledby={titleId}
      onClose={onClose}
      className={clsx("m-auto p-5", wide ? "max-w-3xl" : "max-w-lg")}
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
    </Modal>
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
