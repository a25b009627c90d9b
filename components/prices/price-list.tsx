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
      description="When a provider reports no cost, Landfall estimates it from these prices. A price for one source overrides a price for every source."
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
            <Td className="wrap-anywhere w-full md:w-1/2">
              <p className="font-medium">{price.model}</p>
              <p className="text-muted text-xs">{price.source ?? "Every source"}</p>
            </Td>
            <Td>
              <p className="tabular-nums">{rateText(price)}</p>
              <p className="text-muted text-xs">{spanText(price, timeZone)}</p>
            </Td>
            <Td className="ml-auto text-right">
              <DeleteButton path={`/prices/${price.id}`} verb="Delete" what={`this price of ${price.model}`}>
                Jobs estimated at {rateText(price)}, including past ones, go back to the previous price. If
                there is none, their cost becomes unknown. To change the price from today, add a new one
                instead.
              </DeleteButton>
            </Td>
          </>
        )}
      </PagedTable>
      {isAdding && <PriceDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}
