import { PROVIDER_NAMES } from "@/lib/providers/registry";
import { Simulator } from "@/lib/simulators/simulator";
import { type Landfall, launchLandfall } from "../support/landfall";
import { startConventional, startDebianWebhook } from "./baselines";
import { type Figure, milliseconds, rateFigure, timeFigure } from "./figure";
import { compare, type Target } from "./target";
import { labelledWebhook, newWebhook } from "./traffic";

/** Once Next has served a request it hooks every promise in the process, as it will have in real use. */
export async function launchInUse(sume: Simulator, env = {}): Promise<Landfall> {
  const landfall = await launchLandfall({ env: { SUME_WEBHOOK_SECRET: sume.secret, ...env } });
  await landfall.api("GET", "/jobs");
  return landfall;
}

export function portTarget(landfall: Landfall, simulator: Simulator): Target {
  return {
    url: `${landfall.webhookPortUrl}/api/webhooks/${simulator.provider}`,
    webhook: () => newWebhook(simulator),
    databaseUrl: landfall.databaseUrl,
  };
}

export async function benchIngest(): Promise<Figure[]> {
  const sume = await Simulator.start("sume");
  const conventional = await startConventional(sume);
  const debian = await startDebianWebhook(sume);
  // One for each door, or the port's rounds would let the code of the Next route go cold.
  const [viaPort, viaRoute] = [await launchInUse(sume), await launchInUse(sume)];
  const port = portTarget(viaPort, sume);
  const route = { ...portTarget(viaRoute, sume), url: `${viaRoute.url}/api/webhooks/sume` };

  const busy = await compare({
    route,
    port,
    labelledRoute: { ...route, webhook: () => labelledWebhook(sume) },
    labelledPort: { ...port, webhook: () => labelledWebhook(sume) },
    conventional: conventional.receiver,
    nothing: conventional.nothing,
    runsFirst: debian.runsFirst,
    answersFirst: debian.answersFirst,
  });
  const lone = await compare({
    route: { ...route, connections: 1 },
    conventional: { ...conventional.receiver, connections: 1 },
  });
  await Promise.all([viaPort.stop(), viaRoute.stop(), conventional.stop(), debian.stop(), sume.close()]);

  return [
    rateFigure("Next route, against the conventional route", busy.route, busy.conventional, 4),
    rateFigure("Next route, against a Next route that does nothing", busy.route, busy.nothing, 0.8),
    rateFigure("Webhook-only port, against the conventional route", busy.port, busy.conventional, 10),
    rateFigure("Next route with metadata in the URL, against none", busy.labelledRoute, busy.route, 0.85),
    rateFigure(
      "Webhook-only port with metadata in the URL, against none",
      busy.labelledPort,
      busy.port,
      0.85,
    ),
    ...(["runsFirst", "answersFirst"] as const).flatMap((hook) => {
      const work = `Webhook-only port, against \`webhook\` answering ${hook === "runsFirst" ? "after" : "before"} its command`;
      return [
        rateFigure(work, busy.port, busy[hook], 3),
        timeFigure("The same, p99", busy.port.p99Ms, busy[hook].p99Ms),
      ];
    }),
    timeFigure(
      "One request at a time, median against the conventional route",
      lone.route.medianMs,
      lone.conventional.medianMs,
    ),
  ];
}

/** Other kinds of traffic on the webhook-only port, each against new 1 KB Sume jobs. */
export async function benchTraffic(): Promise<Figure[]> {
  const simulators = await Promise.all(PROVIDER_NAMES.map((name) => Simulator.start(name)));
  const landfall = await launchLandfall();
  const byProvider: Record<string, Target> = {};
  for (const simulator of simulators) {
    const { provider, secrets, settings } = simulator.sourceInput();
    const slug = `${provider}-bench`;
    await landfall.api("POST", "/sources", { slug, provider, secrets, settings });
    byProvider[provider] = {
      ...portTarget(landfall, simulator),
      url: `${landfall.webhookPortUrl}/api/webhooks/${slug}`,
    };
  }
  const sume = simulators.find((simulator) => simulator.provider === "sume")!;
  const repeated = Array.from({ length: 1000 }, () => newWebhook(sume));
  const wrongly = { secret: sume.newSecret() };
  let sent = 0;

  const { sume: baseline, ...others } = await compare<string>({
    ...byProvider,
    "all duplicates": { ...byProvider.sume, webhook: () => repeated[sent++ % repeated.length] },
    "all rejected": { ...byProvider.sume, webhook: () => newWebhook(sume, 1024, wrongly), status: 401 },
  });
  const sized = (size: number) => ({
    ...byProvider.sume,
    connections: 8,
    webhook: () => newWebhook(sume, size),
  });
  const large = await compare({ 1: sized(1024), 100: sized(100 * 1024), 1024: sized(1024 * 1024) });
  await Promise.all([landfall.stop(), ...simulators.map((simulator) => simulator.close())]);

  const sizeFigure = (work: string, size: 100 | 1024, smaller: 1 | 100): Figure => {
    const growth = large[smaller].perSecond / large[size].perSecond;
    return {
      work,
      result: `${growth.toFixed(1)}x the time (${milliseconds(1000 / large[size].perSecond)} each)`,
      goal: `${(size / smaller).toFixed(1)}x or less`,
      met: growth <= size / smaller,
    };
  };
  return [
    ...Object.entries(others).map(([name, rate]) =>
      rateFigure(`Ingest of ${name}, against Sume`, rate, baseline, 0.5),
    ),
    sizeFigure("100 KB bodies, against 1 KB", 100, 1),
    sizeFigure("1 MiB bodies, against 100 KB", 1024, 100),
  ];
}
