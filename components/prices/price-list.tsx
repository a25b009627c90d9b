"use client";

import { Plus } from "lucide-react";
import { useState } from "react";
import { DeleteButton } from "@/components/access/delete-button";
import { PagedTable } from "@/components/access/paged-table";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/layout";
import { useTimeZone } from "@/components/ui/preferences";
import { EmptyState } from "@/components/ui/states";
import { Td } from "@/components/ui/table";
import { TextLink } from "@/components/ui/text-link";
import { PriceDialog } from "./price-dialog";
import { rateText, spanText } from "./price-text";

export function PriceList() {
  const [isAdding, setAdding] = useState(false);
  const timeZone = useTimeZone();
  return (
    <Section
      title="Prices"
      description="A completed job with no reported cost gets an estimate from these. A source's own price comes before one for every source."
      actions={
        <Button variant="primary" needs="admin" onClick={() => setAdding(true)}>
          <Plus /> Add a price
        </Button>
      }
    >
      <PagedTable
        path="/prices"
        label="Prices"
        columns={["Model", "Price"]}
        actions
        empty={
          <EmptyState title="No prices yet">
            Landfall comes with none. <TextLink href="/usage?by=model">Usage</TextLink> shows which models
            need one.
          </EmptyState>
        }
      >
        {(price) => (
          <>
            <Td className="wrap-anywhere min-w-28 whitespace-normal">
              <p className="font-medium">{price.model}</p>
              <p className="text-muted text-xs">{price.source ?? "Every source"}</p>
            </Td>
            <Td className="whitespace-normal">
              <p className="tabular-nums">{rateText(price)}</p>
              <p className="text-muted text-xs">{spanText(price, timeZone)}</p>
            </Td>
            <Td className="text-right">
              <DeleteButton path={`/prices/${price.id}`} verb="Delete" what={`this price of ${price.model}`}>
                The jobs that it covers, past ones too, go from {rateText(price)} to the price that applied
                before it. If there is none, their cost becomes unknown. To change a price from today on, add
                a new one instead.
              </DeleteButton>
            </Td>
          </>
        )}
      </PagedTable>
      {isAdding && <PriceDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}
