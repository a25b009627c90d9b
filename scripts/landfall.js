// The `landfall` command in a checkout: builds what is out of date, then becomes the command.
import { build, exitWith, removeStrayCache } from "./build-steps.js";

const [command = "", ...options] = process.argv.slice(2);
const servesBuild =
  ["start", "demo"].includes(command) && !options.some((word) => /^--(dev|help)$/.test(word));

await build(servesBuild ? undefined : ["client", "command"]).catch(exitWith);
process.once("exit", removeStrayCache);
await import(import.meta.resolve("../dist/cli/main.js"));
