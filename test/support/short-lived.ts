/**
 * Node flags for the hundreds of processes that live for seconds: they would spend a third of their time collecting
 * garbage in parallel and optimizing Prisma's WebAssembly. The benchmarks and the long fault suite keep the defaults.
 */
export const SHORT_LIVED =
  process.env.FAULTS === "long"
    ? []
    : [
        "--single-threaded-gc",
        "--min-semi-space-size=32",
        "--max-semi-space-size=32",
        "--wasm-lazy-validation",
        "--liftoff-only",
      ];
