"use client";

import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { Card } from "@/components/ui/layout";
import { Pager } from "@/components/ui/list-view";
import { Loaded } from "@/components/ui/states";
import { PINNED_ACTIONS, Table, Th, Tr } from "@/components/ui/table";
import { usePaged } from "@/components/ui/use-paged";

const REFRESH_MS = 5_000;

interface PagedTableProps<Row> {
  path: string;
  label: string;
  columns: string[];
  /** Each row ends with a cell of buttons. */
  actions?: boolean;
  empty: ReactNode;
  /** A row's cells. */
  children: (row: Row) => ReactNode;
}

/** A settings list, which follows what other admins do. */
export function PagedTable<Row extends { id: string }>({
  path,
  label,
  columns,
  actions,
  empty,
  children,
}: PagedTableProps<Row>) {
  const [isPointedAt, setPointedAt] = useState(false);
  // Rows with no actions never change, so new ones can wait until they would move nothing under the pointer.
  const { query, newer, older } = usePaged<Row>(path, { live: (actions || !isPointedAt) && REFRESH_MS });
  return (
    <>
      <Card flush onPointerEnter={() => setPointedAt(true)} onPointerLeave={() => setPointedAt(false)}>
        <Loaded query={query}>
          {({ data }) =>
            data.length === 0 ? (
              empty
            ) : (
              <Table label={label} className={clsx("whitespace-nowrap", actions && PINNED_ACTIONS)}>
                <thead>
                  <tr>
                    {columns.map((column) => (
                      <Th key={column}>{column}</Th>
                    ))}
                    {actions && (
                      <Th>
                        <span className="sr-only">Actions</span>
                      </Th>
                    )}
                  </tr>
                </thead>
                <tbody>
                  {data.map((row) => (
                    <Tr key={row.id}>{children(row)}</Tr>
                  ))}
                </tbody>
              </Table>
            )
          }
        </Loaded>
      </Card>
      <Pager newer={newer} older={older} />
    </>
  );
}
