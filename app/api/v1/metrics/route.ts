export { metricsOperation as GET } from "@/lib/api/metrics-operation";
