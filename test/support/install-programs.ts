// Runs before the tests, while the terminal is still free for a question.
import { exitWith } from "@/scripts/build-steps.js";
import { installPrograms } from "./programs";

await installPrograms().catch(exitWith);
