import { join } from "node:path";

/** Right from both lib/common and the bundled command in dist/cli. Not for code that Next bundles. */
export const PACKAGE_ROOT = join(import.meta.dirname, "..", "..");
