import { stampsOf } from "../config/file-stamps.ts";
import type { Log } from "../config/log.ts";
import type { Settings } from "../config/settings.ts";
import { clockWarning } from "../ledger/clock.ts";
import type { Model } from "../models/model.ts";
import { openModel } from "../models/open-model.ts";
import { type ModelChoice, modelsOf, resolveProfiles } from "../models/profiles.ts";
import { openQueues, type Queues } from "../queue/queues.ts";
import { createEnqueuer } from "../runs/enqueue.ts";
import type { Observer, Services, SettingsVersion, Tracer } from "../runs/services.ts";
import { openConnections, openSources } from "../runs/reading/configured-sources.ts";
import type { Lifetime } from "./lifetime.ts";
import { connectLedger } from "./connect-ledger.ts";
import { keepVersions } from "./reload/versions.ts";
import { filesOf, followFiles, type Reload } from "./reload/follow-files.ts";
import { keepDefinitions, type Occasion } from "./reload/keep-definitions.ts";
import { goLive, type Reloading } from "./reload/go-live.ts";

export interface Opened extends Reloading {
  readonly queues: Queues;
}

interface OpenOptions {
  readonly log: Log;
  readonly lifetime: Lifetime;
  /** Makes a missing key an error now, rather than at the first question. */
  readonly callsModels: boolean;
  readonly observer?: Observer;
  /** Without it, the files are read only once. */
  readonly reload?: Reload;
}

export async function openServices(
  settings: Settings,
  { log, lifetime, callsModels, observer, reload }: OpenOptions,
): Promise<Opened> {
  const open = versionOpener(callsModels);
  const stamps = stampsOf(filesOf(settings));
  const first = await open(settings, "start");
  const { ledger, ledgerUrl } = await connectLedger(settings, log, lifetime);
  const onError = (err: unknown) => log.warn({ err }, "A source that is no longer used did not close");
  const versions = keepVersions(first, onError, ledger.now);
  lifetime.onEnd(() => versions.close());
  const tracer = await tracerFor(() => versions.current().version.settings, log, lifetime);
  const skew = clockWarning(ledger);
  if (skew) log.warn(skew);
  const queues = await openQueues({ redisUrl: settings.redisUrl, ledgerUrl, namespace: ledger.id, log });
  lifetime.onEnd(() => queues.close());
  const enqueue = createEnqueuer(queues, log);
  lifetime.onEnd(() => enqueue.close());
  const fixed: Services = { ...first, ledger, enqueue, log, observer, tracer, now: ledger.now };
  const look = reload && followFiles(reload, { versions, stamps, open, log, observer, ledger, lifetime });
  return { queues, ...(await goLive(fixed, { versions, lifetime, look })) };
}

/** Whatever is made from the settings is made here, so that a reload makes it again. */
function versionOpener(callsModels: boolean): (settings: Settings, occasion: Occasion) => Promise<SettingsVersion> {
  const drivers = new Map<string, Model>();
  const connections = openConnections();
  const definitionsOf = keepDefinitions();
  return async (settings, occasion) => {
    function model({ id, effort }: ModelChoice): Model {
      const key = `${id} ${effort} ${settings.model.timeoutSeconds}`;
      const driver = drivers.get(key) ?? openModel(id, { ...settings.model, effort });
      drivers.set(key, driver);
      return driver;
    }
    const profiles = await resolveProfiles(settings);
    const modelChoice = profiles.get(settings.profile)?.base ?? null;
    if (callsModels) [...profiles.values()].flatMap(modelsOf).forEach(model);
    const sources = Object.values(settings.sources);
    return {
      settings,
      profiles,
      modelChoice,
      model,
      sources: openSources(sources, connections, await definitionsOf(sources, occasion)),
    };
  };
}

async function tracerFor(settings: () => Settings, log: Log, lifetime: Lifetime): Promise<Tracer | undefined> {
  const { tracing } = settings();
  if (!tracing.ok) log.warn({ reason: tracing.message }, "Tracing is off");
  if (!tracing.ok || !tracing.value) return undefined;
  const { openTracer } = await import("./tracing/open-tracer.ts");
  return openTracer(tracing.value, { settings, log, lifetime });
}
