import { DeliveryView } from "@/components/deliveries/delivery-view";
import { PageHeader } from "@/components/ui/layout";

export const metadata = { title: "Delivery" };

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return (
    <div className="mx-auto flex w-full max-w-4xl flex-col gap-4">
      <PageHeader title="Delivery" />
      <DeliveryView id={(await params).id} />
    </div>
  );
}
