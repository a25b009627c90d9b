export { valueTicks } from "@/components/chart/value-axis";
