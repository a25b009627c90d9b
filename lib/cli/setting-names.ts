import { nearMissOf } from "@/lib/common/near-miss";
import { settingNames } from "@/lib/common/settings";
import { BUILT_IN_SOURCES } from "@/lib/providers/registry";

export const SETTING_NAMES = settingNames(BUILT_IN_SOURCES.map((source) => source.environmentPrefix));

/** Other unknown names are left alone: the environment is shared with other programs. */
export function refuseMisspelledSettings(environment: Record<string, string | undefined>): void {
  for (const [name, value] of Object.entries(environment)) {
    // Kubernetes sets LANDFALL_PORT=tcp://... for a service named landfall.
    if (SETTING_NAMES.includes(name) || !value?.trim() || value.startsWith("tcp://")) continue;
    const meant = nearMissOf(name, SETTING_NAMES, "LANDFALL");
    // Beside a DATABASE_URL, a DATABASE_URL_2 is someone else's.
    if (!meant || (environment[meant]?.trim() && !/^LANDFALL/i.test(name))) continue;
    throw new Error(`${name} is not a setting: rename it to ${meant}, or unset it.`);
  }
}
