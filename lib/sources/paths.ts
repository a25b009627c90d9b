export const SOURCE_TABS = ["health", "setup", "secrets", "api", "missed", "mapping", "settings"] as const;
export type SourceTab = (typeof SOURCE_TABS)[number];

/** A source's page. With no tab, it opens on its health, or on its set-up until a webhook has arrived. */
export const sourcePath = (slug: string, tab?: SourceTab) => `/sources/${slug}${tab ? `?tab=${tab}` : ""}`;
