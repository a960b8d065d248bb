import type { Stop } from "../agent/next-step.ts";
import { withBrief } from "../runs/with-source.ts";
import type { Services } from "../runs/services.ts";
import type { Brief, Sitting } from "../runs/context.ts";
import { checkAlert } from "./alerts/check-alert.ts";
import { briefErrand } from "./errand-record.ts";
import { propose } from "./propose.ts";
import type { Errand, SlotErrand } from "./schedule.ts";
import { runBoard, showPanels } from "./tiles/run-board.ts";
import { runPanel } from "./tiles/run-panel.ts";

/** Posts a board, proposes a schedule, or runs one of its slots. Null where the slot is a question like any other. */
export async function workOnErrand(errand: Errand, sitting: Sitting, services: Services): Promise<Stop | null> {
  const { command } = sitting.run;
  const briefed = (work: (brief: Brief) => Promise<Stop>) => withBrief(sitting, services, work);
  if (errand.kind === "board") return briefed((brief) => runBoard(brief, services));
  if (errand.kind === "proposal") return briefed((brief) => propose(errand.of, brief, services));
  if (errand.orphaned) return { reason: "declined", message: "Its creator has left, so the schedule was paused." };

  const { content } = errand.schedule;
  switch (content.kind) {
    case "question":
      return null;
    case "board":
      return briefed((brief) => runBoard(brief, services, consentedTiles(errand, sitting)));
    case "alert":
      return briefed((brief) => checkAlert(content.watch, errand, brief));
    case "query":
      return briefed(async (brief) => {
        await briefErrand(brief, content.query.personal && !command.consented);
        return showPanels([content.query], brief, (query) => runPanel(query, brief.bench));
      });
  }
}

/** A board that goes to its channel stays there, whatever is pinned later. One for its creator alone shows all. */
function consentedTiles({ schedule }: SlotErrand, { run: { command } }: Sitting): readonly string[] | undefined {
  if (command.consented) return schedule.consent?.tileIds;
  return command.confidential || command.place.direct || command.place.platform === "console" ? undefined : [];
}
