import type { Settings } from "../config/settings.ts";
import { messageOf } from "../core/text.ts";
import type { Outboxes } from "../messages/platform.ts";
import { within } from "../queue/within.ts";
import type { CheckUp, Surroundings } from "../runs/services.ts";

/** The checks query every source, so opening a home must not run them each time. */
const CHECK_UP_STANDS_MS = 15 * 60_000;
const LOCATE_WAIT_MS = 1_500;

export function surroundingsOf(outboxes: Outboxes): Surroundings {
  let latest: { readonly settings: Settings; readonly until: number; readonly checkUp: Promise<CheckUp> } | undefined;
  return {
    async locate(place, messageId) {
      const locating = outboxes[place.platform]?.locate?.(place, messageId);
      const located = locating && (await within(LOCATE_WAIT_MS, locating).catch(() => null));
      return located?.ok ? located.value : null;
    },
    checkUp(settings, waitMs) {
      if (latest?.settings !== settings || latest.until < Date.now())
        latest = { settings, until: Date.now() + CHECK_UP_STANDS_MS, checkUp: checkUp(settings) };
      return within(waitMs, latest.checkUp).catch(() => null);
    },
  };
}

async function checkUp(settings: Settings): Promise<CheckUp> {
  const findings = await import("./doctor.ts")
    .then(({ checkAll }) => checkAll(settings))
    .catch((error: unknown) => [{ name: "doctor", status: "failed", message: messageOf(error) }]);
  const problems = findings.flatMap(({ name, status, message }) =>
    status === "failed" || status === "warning" ? { name, failed: status === "failed", message } : [],
  );
  return { at: new Date().toISOString(), problems };
}
