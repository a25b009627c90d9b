import pino, { type Logger } from "pino";
import pretty from "pino-pretty";
import { processWide } from "./process-wide";
import { settings } from "./settings";

/** Buffered, because a write for each delivery would cost more than verifying it. */
function jsonLines() {
  return pino.destination({
    sync: false,
    minLength: 8 * 1024,
    periodicFlush: 100,
    // If nothing reads the output, drop lines rather than fill the memory.
    maxLength: 16 * 1024 * 1024,
  });
}

function createLogger(): Logger {
  return pino(
    {
      level: settings().logLevel,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    process.stdout.isTTY ? pretty({ singleLine: true, sync: true }) : jsonLines(),
  );
}

/** Text from outside goes in the fields, which are escaped, and never in the message. */
export function log(): Logger {
  return processWide("log", createLogger);
}

export function flushLog(): Promise<void> {
  return new Promise((resolve) => log().flush(() => resolve()));
}
