import type { Stop } from "../../agent/next-step.ts";
import { hasOtherReaders } from "../../core/abilities.ts";
import type { RunContext, Wait } from "../../runs/context.ts";
import type { SlotJob } from "../../runs/job.ts";
import { withSource } from "../../runs/reading/with-source.ts";
import { briefWithoutModel } from "../board/record-panels.ts";
import { runBoard, showPanels } from "../board/run-board.ts";
import { runPanel } from "../board/run-panel.ts";
import { workOnQuestion } from "../question/question.ts";
import { verifiedQueryFor } from "../verified/verified-query.ts";
import { checkAlert } from "./alerts/check-alert.ts";

/** Runs a digest or checks an alert. */
export async function workOnSlot(job: SlotJob, run: RunContext): Promise<Stop | Wait> {
  const { command } = run;
  if (job.orphaned) return { reason: "declined", message: "Its creator has left, so the schedule was paused." };

  const { content } = job.schedule;
  switch (content.kind) {
    case "question":
      return workOnQuestion(run);
    case "board":
      return withSource(run, (run) => runBoard(run, consentedTiles(job, run)));
    case "alert":
      return withSource(run, (run) => checkAlert(content.watch, job, run));
    case "query":
      return withSource(run, async (run) => {
        const verified = content.words ? await verifiedQueryFor(content.words, run) : null;
        const query = verified ?? content.query;
        await briefWithoutModel(run, query.personal && !command.consented);
        return showPanels([query], run, (each) => runPanel(each, run));
      });
  }
}

/** A board that goes to its channel stays there, whatever is pinned later. One for its creator alone shows all. */
function consentedTiles({ schedule }: SlotJob, { command }: RunContext): readonly string[] | undefined {
  if (command.consented) return schedule.consent?.tileIds;
  return command.confidential || !hasOtherReaders(command.place) ? undefined : [];
}
