import { RejectedPage } from "@/components/deliveries/rejected-page";

export const metadata = { title: "Rejected" };

export default function Page() {
  return <RejectedPage />;
}
