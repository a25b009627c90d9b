import { SignInForm } from "@/components/access/sign-in-form";
import { returnPath } from "@/lib/auth/return-path";

export const metadata = { title: "Sign in" };

export default async function SignInPage({ searchParams }: { searchParams: Promise<{ next?: unknown }> }) {
  return <SignInForm next={returnPath((await searchParams).next)} />;
}
