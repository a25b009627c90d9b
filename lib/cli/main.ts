#!/usr/bin/env node
import { inspect } from "node:util";
import { Command, Option } from "commander";
import { errorMessage } from "@/lib/common/errors";
import { tell } from "@/lib/runtime/progress";
import packageJson from "@/package.json";
import {
  httpUrl,
  keyAndValue,
  limit,
  metadataFilter,
  moment,
  slug,
  slugs,
  text,
  texts,
  wordList,
} from "./arguments";
import { loadEnvFile } from "./env-file";
import { refuseMisspelledSettings } from "./setting-names";
import { printable } from "./terminal-text";

const program = new Command("landfall")
  .description(packageJson.description)
  .version(packageJson.version)
  .hook("preAction", (_program, command) => {
    // These are often run in an app's folder, where .env is the app's and names its own database.
    const isAppsFile = ["send", "listen", "replay", "jobs"].includes(command.name());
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
  .option("--provider <name>", "the provider to imitate (default: the one that the URL ends in, else sume)")
  .option("--secret <secret>", "the signing secret (default: the built-in source's, from the environment)")
  .addOption(
    new Option("--outcome <outcome>").choices(["completed", "failed", "canceled"]).default("completed"),
  )
  .option("--job-id <id>", "the job's id (default: a new one that marks the event as a test)")
  .option("--metadata <key=value>", "add this to the URL's query; may be repeated", keyAndValue)
  .action(async (url, options) => (await import("./send")).send(url, options));

const remoteCommand = (name: string) =>
  program
    .command(name)
    .option(
      "--from <url>",
      "the remote dashboard's address (default: LANDFALL_DASHBOARD_URL, else this machine)",
      httpUrl,
    )
    .option("--token <token>", "an API token with the read scope (default: LANDFALL_API_TOKEN)");

const forwardingCommand = (name: string) =>
  remoteCommand(name)
    .requiredOption("--forward-to <url>", "your app's handler", httpUrl)
    .option("--secret <whsec>", "sign with this (default: one that is made once, and printed)")
    .option(
      "--cursor-file <file>",
      "where listen saves its position and secret (default: in the data folder)",
    );

const withJobFilters = (command: Command) =>
  command
    .option("--source <slug>", "only this source's jobs; may be repeated", slugs)
    .option("--metadata <key=value>", "only jobs with this metadata; may be repeated", metadataFilter);

withJobFilters(forwardingCommand("listen"))
  .description("forward finished jobs from a remote Landfall to an app on this machine")
  .option(
    "--events <types>",
    "the event types to forward, separated by commas (default: job.completed,job.failed,job.canceled)",
    wordList,
  )
  .option(
    "--since <time>",
    "start from this time instead of the saved position: an ISO time, or a span such as 2h",
    moment,
  )
  .option("--skip-failed", "skip an event when your app answers it with an error")
  .action(async (options) => (await import("./listen")).listen(options));

forwardingCommand("replay")
  .description("send one past job's outcome to an app on this machine")
  .argument("<source>", "the source's slug", slug)
  .argument("<job-id>", "the job's id; put -- before one that starts with a dash")
  .action(async (source, jobId, options) => (await import("./replay")).replay(source, jobId, options));

withJobFilters(remoteCommand("jobs"))
  .description("list and search a Landfall's jobs, newest first")
  .argument("[search...]", "part of an id, model, prompt, error or metadata value")
  .option("--outcome <outcome>", "completed, failed, canceled or pending; may be repeated", wordList)
  .option("--model <model>", "only this model's jobs; may be repeated", texts)
  .option("--error-category <category>", "such as content_policy or timeout", text)
  .option("--forwarding <state>", "dead, retrying, pending, delivered or none", text)
  .option(
    "--since <time>",
    "only jobs first seen at or after this time: an ISO time, or a span such as 2h",
    moment,
  )
  .option("--until <time>", "only jobs first seen before this time", moment)
  .option("--filter <name=value>", "any other filter of GET /jobs, such as watch=overdue", keyAndValue)
  .option("--limit <count>", 'how many to list, or "all"', limit, 50)
  .option("--json", "print JSON Lines, with every field")
  .action(async (search, options) => (await import("./jobs")).jobs(search, options));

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
  tell(
    process.env.LANDFALL_LOG_LEVEL === "debug"
      ? inspect(error)
      : `landfall: ${printable(errorMessage(error))}`,
  );
  process.exitCode = 1;
}
// Libraries leave timers and idle sockets behind.
process.stdout.write("", () => process.exit());
