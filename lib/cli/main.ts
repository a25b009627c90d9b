#!/usr/bin/env node
import { Command, Option } from "commander";
import { config as loadEnvFile } from "dotenv";
import packageJson from "@/package.json";

loadEnvFile({ quiet: true });

const program = new Command("landfall")
  .description(packageJson.description)
  .version(packageJson.version)
  .showHelpAfterError("Add --help to see the usage.")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));

// Each command is loaded when it is asked for, so that none waits for another's libraries.
program
  .command("start")
  .description("serve the dashboard and the webhooks, and run the worker")
  .addOption(new Option("--dev", "reload pages as they change").hideHelp())
  .action(async (options) => (await import("./start")).start(options));

try {
  await program.parseAsync();
} catch (error) {
  const { message, code } = error as NodeJS.ErrnoException;
  console.error(process.env.LANDFALL_LOG_LEVEL === "debug" ? error : `landfall: ${message || code}`);
  process.exitCode = 1;
}
// Libraries leave timers and idle sockets behind.
process.stdout.write("", () => process.exit());
