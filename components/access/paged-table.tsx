"use client";

import type { ReactNode } from "react";
import type { ApiPath, RowOf } from "@/components/ui/api-types";
import { Card } from "@/components/ui/layout";
import { Pager } from "@/components/ui/list-view";
import { Loaded } from "@/components/ui/states";
import { Table, Th, Tr } from "@/components/ui/table";
import { usePaged } from "@/components/ui/use-paged";
import { usePointed } from "@/components/ui/use-pointed";

const REFRESH_MS = 5_000;

interface PagedTableProps<Path extends string> {
  path: ApiPath<"GET", Path>;
  label: string;
  columns: string[];
  /** Each row ends with a cell of buttons. */
  actions?: boolean;
  empty: ReactNode;
  /** A row's cells. On a phone they wrap, with no headings but their `data-label`. */
  children: (row: RowOf<Path>) => ReactNode;
}

/** A settings list, which follows what other admins do. */
export function PagedTable<Path extends string>({
  path,
  label,
  columns,
  actions,
  empty,
  children,
}: PagedTableProps<Path>) {
  const [isPointedAt, pointer] = usePointed();
  // Rows with no actions never change, so new ones can wait until they would move nothing under the pointer.
  const { query, keyOf, newer, older } = usePaged<Path>(path, {
    live: (actions || !isPointedAt) && REFRESH_MS,
  });
  return (
    <>
      <Card flush {...pointer}>
        <Loaded query={query}>
          {({ data }) =>
            data.length === 0 ? (
              empty
            ) : (
              <Table label={label} className="stacked-table">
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
                    <Tr key={keyOf(row)}>{children(row)}</Tr>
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
