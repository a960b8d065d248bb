import { setTimeout as sleep } from "node:timers/promises";
import { inGroups, isWelcome } from "../access/admittance.ts";
import { predatesPolicies } from "../access/history.ts";
import { coversRights, intersectRights } from "../access/rights.ts";
import type { Stop } from "../agent/next-step.ts";
import { sourcesIn } from "./admission/choose-source.ts";
import type { Command } from "./command.ts";
import { endRun } from "./end-run.ts";
import { restrictionsHash } from "./reading/exclusion-status.ts";
import { type Live, type Services, withLoaded } from "./services.ts";
import { RIGHTS_CHANGED } from "./reading/with-source.ts";
import type { RunContext } from "./context.ts";
import { viewerOf } from "./reading/viewer.ts";

/** About as long as Kubernetes takes to bring a changed ConfigMap to every node. */
const CATCH_UP_MS = 90_000;
const LOOK_AGAIN_MS = 100;

/**
 * Does a run's work with one version of the settings, no older than the one that admitted it. Later versions do not
 * touch it, except that it ends when one takes rights from its asker.
 */
export async function workThroughChanges<Result>(
  run: RunContext,
  work: (run: RunContext) => Promise<Result>,
): Promise<Result | Stop> {
  const { services, signal } = run;
  const { live, log } = services;
  if (!live) return work(run);
  await live.refresh();
  for (let looks = 0; await awaitsFiles(run.command, live, services); looks++) {
    if (looks === 0) log.info({ runId: run.id }, "Run waits for newer settings to reach this worker");
    await sleep(LOOK_AGAIN_MS, null, { signal });
  }

  return withLoaded(services, async (own) => {
    const hasLost = () =>
      withLoaded(services, async (latest) =>
        [run.command, ...run.journal.state().otherSources].some(({ source }) =>
          hasLostRights({ ...run.command, source }, own, latest),
        ),
      );
    const stopListening = live.onChange(() => {
      hasLost()
        .then((lost) => lost && endRun(run, RIGHTS_CHANGED, own))
        .catch((err: unknown) =>
          log.warn({ runId: run.id, err }, "A run whose asker lost rights ends at its last step"),
        );
    });
    const result = await work({ ...run, services: asPlanned(run.command, own) }).finally(stopListening);
    await live.refresh();
    return (await hasLost()) ? RIGHTS_CHANGED : result;
  });
}

/** A deep run's steps share the model file that it was planned with, so that a measure means one thing in its report. */
function asPlanned({ job, versionTag, source }: Command, services: Services): Services {
  const { sources, live } = services;
  const [now, then] = [
    sources.get(source),
    job.kind === "step" && versionTag && live?.sourcesOf(versionTag)?.get(source),
  ];
  if (!now || !then || restrictionsHash(then) !== restrictionsHash(now)) return services;
  const planned = { ...now, model: then.model, modelText: then.modelText };
  return { ...services, sources: { ...sources, get: (name) => (name === source ? planned : sources.get(name)) } };
}

function awaitsFiles({ versionTag, source }: Command, live: Live, services: Services): Promise<boolean> {
  return withLoaded(services, async ({ sources }) => {
    if (!versionTag || !live.isBehind(versionTag) || services.now() > versionTag.since + CATCH_UP_MS) return false;
    // Processes may be started with different files on purpose, and then there is nothing to wait for.
    return versionTag.reloaded || !sources.get(source);
  });
}

/** A source that has only left the settings takes nobody's rights, so its runs finish. */
function hasLostRights({ asker, source, place, rights: cap }: Command, own: Services, latest: Services): boolean {
  if (own.settings === latest.settings) return false;
  const [before, now] = [viewerOf(asker, source, own), viewerOf(asker, source, latest)];
  const held = intersectRights(cap, before.rights);
  if (!coversRights(now.rights, held) || predatesPolicies(now, before)) return true;
  if (isWelcome(asker, own.settings.allow) && !isWelcome(asker, latest.settings.allow)) return true;
  const settings = latest.sources.get(source)?.settings;
  return settings !== undefined && (!inGroups(held, settings.groups) || sourcesIn(place, [settings]).length === 0);
}
