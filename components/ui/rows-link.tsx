import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { type Query, withQuery } from "./api";

interface RowsLinkProps {
  /** Null where no filter can name the jobs, which leaves plain text. */
  query: Query | null;
  page?: "/jobs" | "/usage";
  title?: string;
  className?: string;
  children: ReactNode;
}

/** Leads from a figure to the jobs behind it. */
export function RowsLink({ query, page = "/jobs", className, ...props }: RowsLinkProps) {
  if (!query) return <span {...props} className={className} />;
  return (
    <Link
      {...props}
      href={withQuery(page, query)}
      prefetch={false}
      className={clsx("quiet-link", className)}
    />
  );
}
