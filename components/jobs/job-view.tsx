export { JobView } from "@/components/job/job-view";
