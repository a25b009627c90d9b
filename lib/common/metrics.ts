import { Registry } from "prom-client";
import { processWide } from "./process-wide";

export const metricsRegistry = processWide("metrics", () => new Registry());
