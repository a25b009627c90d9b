import { AlertList } from "@/components/alerts/alert-list";
import { ChannelList } from "@/components/alerts/channel-list";

export const metadata = { title: "Alerts" };

export default function Page() {
  return (
    <>
      <AlertList state="open" />
      <ChannelList />
      <AlertList state="cleared" />
    </>
  );
}
