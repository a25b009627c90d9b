#!/usr/bin/env node
import { inspect } from "node:util";
import { Command, InvalidArgumentError, Option } from "commander";
import { errorMessage } from "@/lib/common/errors";
import { tell } from "@/lib/runtime/progress";
import packageJson from "@/package.json";
import { loadEnvFile } from "./env-file";
import { refuseMisspelledSettings } from "./setting-names";

function httpUrl(text: string): string {
  const url = text.trim();
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url;
  throw new InvalidArgumentError("It must be a URL that starts with http:// or https://.");
}

/** Collects a repeated `KEY=VALUE`. */
function keyAndValue(text: string, earlier: [string, string][] = []): [string, string][] {
  const [, key, value] = /^\s*([^=]*[^=\s])\s*=\s*(.*\S)\s*$/s.exec(text) ?? [];
  if (!key || !value) throw new InvalidArgumentError("It must be a key and a value, such as customer=acme.");
  return [...earlier, [key, value]];
}

const program = new Command("landfall")
  .description(packageJson.description)
  .version(packageJson.version)
  .hook("preAction", (_program, command) => {
    // These two are often run in an app's folder, where .env is the app's and names its own database.
    const isAppsFile = ["send", "listen"].includes(command.name());
    loadEnvFile({ isAppsFile });
    if (isAppsFile) delete process.env.DATABASE_URL;
    else refuseMisspelledSettings(process.env);
  })
  .showHelpAfterError("Add --help to see the usage.")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));

// Each command is loaded when it is asked for, so that none waits for another's libraries.
program
  .command("start")
  .description("serve the dashboard and the webhooks, and run the worker")
  .addOption(new Option("--dev", "reload pages as they change").hideHelp())
  .action(async (options) => (await import("./start")).start(options));

program
  .command("demo")
  .description("run a throwaway Landfall with a history and live traffic from simulated providers")
  .option("--port <port>", "where to serve it (default: PORT, else any free port)")
  .action(async (options) => (await import("./demo")).demo(options));

program
  .command("send")
  .description("send a signed sample event, as a provider would")
  .argument("[url]", "where to send it (default: this Landfall's URL for the provider)", httpUrl)
  .option(
    "--provider <name>",
    "whose dialect to speak (default: the URL's source if it names one, else sume)",
  )
  .option("--secret <secret>", "the signing secret (default: the built-in source's, from the environment)")
  .addOption(
    new Option("--outcome <outcome>").choices(["completed", "failed", "canceled"]).default("completed"),
  )
  .option("--job-id <id>", "the job's id (default: a new one that marks the event as a test)")
  .option("--metadata <key=value>", "add this to the URL's query; may be repeated", keyAndValue)
  .action(async (url, options) => (await import("./send")).send(url, options));

program
  .command("listen")
  .description("bring finished jobs from a remote Landfall to an app on this machine, signed")
  .requiredOption("--forward-to <url>", "your app's handler", httpUrl)
  .option(
    "--from <url>",
    "the remote dashboard's address (default: LANDFALL_DASHBOARD_URL, else this machine)",
    httpUrl,
  )
  .option("--token <token>", "an API token that may read (default: LANDFALL_API_TOKEN)")
  .option("--secret <whsec>", "sign with this (default: one that is made once, and printed)")
  .option(
    "--events <types>",
    "the types to bring, with commas between (default: job.completed,job.failed,job.canceled)",
  )
  .option("--cursor-file <file>", "where to keep its place (default: in the data folder)")
  .action(async (options) => (await import("./listen")).listen(options));

program
  .command("backup")
  .description("write the database to one file, whether or not Landfall is running")
  .argument("[file]", "the file to write, or a folder for landfall-<time>.backup (default: this folder)")
  .option("--force", "replace the file if it exists")
  .action(async (file, options) => (await import("./backup")).backup(file, options));

program
  .command("restore")
  .description("load a backup into the private Postgres, or into DATABASE_URL")
  .argument("<file>", "a file written by `landfall backup`")
  .option("--force", "replace the Landfall data that is there")
  .option("--print-key", "only print the backup's LANDFALL_SECRET_KEY")
  .action(async (file, options) => (await import("./restore")).restore(file, options));

program
  .command("check-files")
  .description("compare the kept files with the store in LANDFALL_FILES, and use that store from now on")
  .action(async () => (await import("./check-files")).checkFiles());

program
  .command("reset-password")
  .description("give an account a new random password, and sign it out everywhere")
  .argument("<email>", "the account's address")
  .option("--password-stdin", "read the new password from standard input instead")
  .action(async (email, options) => (await import("./reset-password")).resetPasswordCommand(email, options));

try {
  await program.parseAsync();
} catch (error) {
  tell(process.env.LANDFALL_LOG_LEVEL === "debug" ? inspect(error) : `landfall: ${errorMessage(error)}`);
  process.exitCode = 1;
}
// Libraries leave timers and idle sockets behind.
process.stdout.write("", () => process.exit());
