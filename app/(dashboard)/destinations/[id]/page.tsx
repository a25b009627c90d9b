import { DestinationPage } from "@/components/destinations/destination-page";

export const metadata = { title: "Destination" };

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return <DestinationPage id={(await params).id} />;
}
