import clsx from "clsx";
import Link from "next/link";
import type { ComponentProps } from "react";

export function TextLink({ className, ...props }: ComponentProps<typeof Link>) {
  return <Link prefetch={false} {...props} className={clsx("link", className)} />;
}
