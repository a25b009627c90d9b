// JavaScript, because Next reads this at every start, and would load its whole compiler to read TypeScript.

/** @type {import("next").NextConfig} */
const config = {
  // Providers do not follow redirects, and people paste webhook URLs with a final slash.
  skipTrailingSlashRedirect: true,
  // The server compresses instead, so that it can leave webhook replies out.
  compress: false,
  poweredByHeader: false,
  agentRules: false,
  devIndicators: false,
  images: { unoptimized: true },
  // `npm run typecheck` does this, and a first start should not wait for it.
  typescript: { ignoreBuildErrors: true },
  // Left external, these are reached through symbolic links in .next, which `npm pack` drops.
  transpilePackages: ["pg", "@prisma/client", "pino", "pino-pretty"],
  turbopack: {
    root: import.meta.dirname,
    // pino needs it only for transports, which are not used, and it can be neither bundled nor left external.
    resolveAlias: { "thread-stream": "node:stream" },
  },
  outputFileTracingRoot: import.meta.dirname,
  experimental: {
    agentUpgrade: false,
    // A route is loaded when it is first asked for, so those that nobody uses take no memory.
    preloadEntriesOnStart: false,
  },
};

export default config;
