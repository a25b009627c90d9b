import { JobView } from "@/components/job/job-view";
import { PageHeader } from "@/components/ui/layout";
import { TextLink } from "@/components/ui/text-link";

export const metadata = { title: "Job" };

export default async function Page({ params }: { params: Promise<{ source: string; jobId: string }> }) {
  // Pages get their parameters still percent-encoded, unlike API routes.
  const { source, jobId } = await params;
  return (
    <div className="mx-auto flex w-full max-w-4xl flex-col gap-5">
      <PageHeader title="Job" actions={<TextLink href="/jobs">All jobs</TextLink>} />
      <JobView source={decodeURIComponent(source)} jobId={decodeURIComponent(jobId)} />
    </div>
  );
}
