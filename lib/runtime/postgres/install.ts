import { settings } from "@/lib/common/settings";
import { findOrInstall, type Packages } from "../install";
import type { Account } from "./account";
import { findPrograms, OLDEST_MAJOR, ownInstallDir, type Programs } from "./programs";

const NEW_INSTALL_MAJOR = 17;

function packagesOf(major?: number): Packages {
  // Left alone, Debian's package also creates and starts a system-wide server, which nobody asked for.
  const override = "/etc/postgresql-common/createcluster.d/landfall.conf";
  return {
    apt: {
      name: `postgresql${major ? `-${major}` : ""}`,
      before: `mkdir -p $(dirname ${override}); echo create_main_cluster = false > ${override}`,
      after: `rm ${override}`,
    },
    brew: `postgresql@${major ?? NEW_INSTALL_MAJOR}`,
    micromamba: { name: `postgresql=${major ?? NEW_INSTALL_MAJOR}`, prefix: ownInstallDir() },
  };
}

/** Finds the Postgres programs, installing them if the machine has none. A cluster needs its own `major`. */
export async function requirePrograms(major?: number, account?: Account): Promise<Programs> {
  const label = major
    ? `PostgreSQL ${major}, which made the data folder's cluster,`
    : `PostgreSQL ${OLDEST_MAJOR} or newer`;
  const find = () => findPrograms(major, account);
  const { postgresBinDir } = settings();
  if (postgresBinDir && !find())
    throw new Error(`${label} cannot be run from LANDFALL_POSTGRES_BIN (${postgresBinDir}).`);
  return findOrInstall({ label, find, packages: packagesOf(major), alternative: "Set DATABASE_URL" });
}
