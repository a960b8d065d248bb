import type { Stop } from "../../agent/next-step.ts";
import { withSource } from "../../runs/reading/with-source.ts";
import type { RunWithSource, RunContext } from "../../runs/context.ts";
import { checkAlert } from "./alerts/check-alert.ts";
import { briefErrand } from "../board/record-panels.ts";
import { propose } from "./propose.ts";
import type { Errand, SlotErrand } from "./schedule.ts";
import { runBoard, showPanels } from "../board/run-board.ts";
import { runPanel } from "../board/run-panel.ts";

/** Posts a board, proposes a schedule, or runs one of its slots. Null where the slot is a question like any other. */
export async function workOnErrand(errand: Errand, run: RunContext): Promise<Stop | null> {
  const { command } = run;
  const briefed = (work: (run: RunWithSource) => Promise<Stop>) => withSource(run, work);
  if (errand.kind === "board") return briefed((run) => runBoard(run));
  if (errand.kind === "proposal") return briefed((run) => propose(errand.of, run));
  if (errand.orphaned) return { reason: "declined", message: "Its creator has left, so the schedule was paused." };

  const { content } = errand.schedule;
  switch (content.kind) {
    case "question":
      return null;
    case "board":
      return briefed((run) => runBoard(run, consentedTiles(errand, run)));
    case "alert":
      return briefed((run) => checkAlert(content.watch, errand, run));
    case "query":
      return briefed(async (run) => {
        await briefErrand(run, content.query.personal && !command.consented);
        return showPanels([content.query], run, (query) => runPanel(query, run));
      });
  }
}

/** A board that goes to its channel stays there, whatever is pinned later. One for its creator alone shows all. */
function consentedTiles({ schedule }: SlotErrand, { command }: RunContext): readonly string[] | undefined {
  if (command.consented) return schedule.consent?.tileIds;
  return command.confidential || command.place.direct || command.place.platform === "console" ? undefined : [];
}
