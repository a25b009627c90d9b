import { build, exitWith } from "./build-steps.js";
import "./route-types.js";

const { npm_lifecycle_event, npm_command = "", INIT_CWD } = process.env;

// npm runs `prepare` to make a package (npm pack, or an install from git), but also after a plain install in
// a checkout, which should stay quick.
const isCheckoutInstall =
  npm_lifecycle_event === "prepare" &&
  !["pack", "publish"].includes(npm_command) &&
  INIT_CWD === process.cwd();

await build(isCheckoutInstall ? ["client"] : undefined).catch(exitWith);
