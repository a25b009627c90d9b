import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { admittedActor } from "@/lib/auth/passes";

export default async function SettingsPage() {
  redirect(admittedActor(await headers()).scopes.includes("admin") ? "/settings/team" : "/settings/alerts");
}
