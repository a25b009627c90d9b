import type { Tab } from "@/components/ui/nav-tabs";

export const MAIN_PAGES: Tab[] = [
  { label: "Overview", href: "/" },
  { label: "Jobs", href: "/jobs" },
  { label: "Usage", href: "/usage" },
  { label: "Rejected", href: "/rejected" },
  { label: "Sources", href: "/sources" },
  { label: "Destinations", href: "/destinations" },
  { label: "Settings", href: "/settings" },
];

export const SETTINGS_PAGES: Tab[] = [
  { label: "Team", href: "/settings/team", adminsOnly: true },
  { label: "API tokens", href: "/settings/tokens", adminsOnly: true },
  { label: "Alerts", href: "/settings/alerts" },
  { label: "Prices", href: "/settings/prices" },
  { label: "Retention", href: "/settings/retention" },
  { label: "Audit trail", href: "/settings/audit", adminsOnly: true },
];
