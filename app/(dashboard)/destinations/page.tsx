import { DestinationList } from "@/components/destinations/destination-list";

export const metadata = { title: "Destinations" };

export default function Page() {
  return <DestinationList />;
}
