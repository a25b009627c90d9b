import { JobView } from "@/components/job/job-view";

/** `JobView` gives the tab its title, from what it reads as the signed-in member. */
export const metadata = { title: { absolute: "" } };

export default async function Page({ params }: { params: Promise<{ source: string; jobId: string }> }) {
  // Pages get their parameters still percent-encoded, unlike API routes.
  const { source, jobId } = await params;
  return (
    <div className="mx-auto w-full max-w-7xl">
      <JobView source={decodeURIComponent(source)} jobId={decodeURIComponent(jobId)} isPage />
    </div>
  );
}
