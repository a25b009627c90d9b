import { ChannelList } from "@/components/alerts/channel-list";
import { SpendLimitSettings } from "@/components/usage/spend-limit";

export const metadata = { title: "Alerts" };

export default function Page() {
  return (
    <>
      <ChannelList />
      <SpendLimitSettings />
    </>
  );
}
