import { DeliveryView } from "@/components/deliveries/delivery-view";

export const metadata = { title: "Delivery" };

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return (
    <div className="mx-auto flex w-full max-w-3xl flex-col gap-4">
      <DeliveryView id={(await params).id} asPage />
    </div>
  );
}
