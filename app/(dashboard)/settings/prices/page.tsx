import { PriceList } from "@/components/prices/price-list";

export const metadata = { title: "Prices" };

export default function Page() {
  return <PriceList />;
}
