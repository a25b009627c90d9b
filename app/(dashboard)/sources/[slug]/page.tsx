import { SourcePage } from "@/components/sources/source-page";

export const metadata = { title: "Source" };

export default async function Page({ params }: { params: Promise<{ slug: string }> }) {
  return <SourcePage slug={(await params).slug} />;
}
