import { join } from "node:path";

export default {
  agentRules: false,
  typescript: { ignoreBuildErrors: true },
  turbopack: { root: join(import.meta.dirname, "../../..") },
};
