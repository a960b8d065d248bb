import { accept } from "../core/refusal.ts";
import { chartsOf, drawChart, type Pictures } from "../messages/draw-answer.ts";
import type { Sent } from "../messages/platform.ts";
import { panelsOf } from "../runs/job-steps.ts";
import type { Place } from "../runs/place.ts";
import { LEASE_LOST } from "./post-once.ts";
import type { Round } from "./round.ts";

const UPLOAD_ATTEMPTS = 4;
/** Inline pictures take most of a message, and the figures of further tiles matter more. */
const TILES_WITH_INLINE_PICTURES = 3;

/** Uploads each of a run's charts that is not up yet. One that will not go gives way to a table. */
export async function uploadOnce(round: Round, place: Place): Promise<Sent<Pictures>> {
  for (const [name, charted] of chartsToSend(round)) {
    const { pictures = {}, failedUploads = 0 } = round.delivery();
    const drawing =
      name in pictures ? null : await drawChart(charted, round.stored, round.log, round.outbox.picturePixels);
    if (!drawing) continue;

    const uploaded = await round.outbox.upload(place, { ...drawing, runId: round.stored.run.id });
    if (!uploaded.ok && uploaded.code !== "REFUSED" && failedUploads + 1 < UPLOAD_ATTEMPTS) {
      round.note({ failedUploads: failedUploads + 1 });
      return uploaded;
    }
    if (!uploaded.ok)
      round.log.warn({ reason: uploaded.message }, "The chart was not uploaded; sending a table instead");
    const picture = uploaded.ok ? { image: uploaded.value, title: drawing.title, alt: drawing.alt } : null;
    if (!(await round.save({ pictures: { ...pictures, [name]: picture } }))) return LEASE_LOST;
  }
  return accept(round.delivery().pictures ?? {});
}

function chartsToSend({ stored, outbox }: Round) {
  const charts = chartsOf(stored).filter(([, { chart }]) => chart !== null);
  return outbox.inlinePictures && panelsOf(stored.state).length > TILES_WITH_INLINE_PICTURES ? [] : charts;
}
