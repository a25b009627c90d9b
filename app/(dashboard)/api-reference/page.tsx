import { ApiReference } from "@/components/api-reference/api-reference";

export const metadata = { title: "API reference" };

export default function ApiReferencePage() {
  return <ApiReference />;
}
