import clsx from "clsx";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { TONES, type Tone } from "./badge";

const ICONS = { neutral: Info, info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function Notice({ tone = "info", title, action, className, children }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={clsx(
        "flex flex-wrap items-center gap-x-4 gap-y-2 rounded-md px-3 py-2",
        TONES[tone],
        className,
      )}
    >
      <div className="flex min-w-0 flex-1 basis-56 gap-2">
        <Icon className="mt-0.5" />
        <div className="wrap-anywhere min-w-0 text-ink">
          {title && <p className="font-medium">{title}</p>}
          {children}
        </div>
      </div>
      {action && <div className="flex flex-wrap gap-2 text-ink">{action}</div>}
    </div>
  );
}

interface ErrorNoticeProps {
  error: Error | null | undefined;
  /** The form's own words for the API's field names, with which a message may begin. */
  fields?: Record<string, string>;
}

/** A failed action's message; nothing while there is no error. */
export function ErrorNotice({ error, fields = {} }: ErrorNoticeProps) {
  if (!error) return null;
  const message = error.message.replace(/(?<=^|; )([\w.]+): /g, (prefix, name) =>
    Object.hasOwn(fields, name) ? `${fields[name]} ` : prefix,
  );
  return <Notice tone="bad">{message}</Notice>;
}
