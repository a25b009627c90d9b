import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { admittedActor } from "@/lib/auth/actor";

export default async function SettingsPage() {
  redirect(admittedActor(await headers()).scopes.includes("admin") ? "/settings/team" : "/settings/alerts");
}
