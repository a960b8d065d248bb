import { nameOf } from "./hand-over/decisions.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { errandOf } from "./schedule/schedule.ts";
import { panelsOf, stepsOf } from "./schedule/steps.ts";
import { timingInWords } from "./schedule/timing/in-words.ts";
import { ANSWER_PICTURE, answerMessage, type Pictures } from "./question/answer-message.ts";
import { panelsMessage } from "./board/panels-message.ts";
import { proposalMessage } from "./schedule/proposal-message.ts";
import { offeredTilesMessage } from "./board/tile-list.ts";
import { noteMessage } from "./note/note-messages.ts";
import type { Message, Part } from "../messages/message.ts";

/** The last word on a run that has ended, whatever it was for. */
export function finalMessage(stored: StoredRun, pictures: Pictures, options: { sharedCopy?: boolean } = {}): Message {
  const { state } = stored;
  const note = noteMessage(stored);
  if (note) return note;
  if (state.ending?.stopReason === "errand-done") {
    const [[offered], [proposed]] = [stepsOf(state, "tiles-offered"), stepsOf(state, "proposed")];
    if (offered) return offeredTilesMessage(offered);
    if (proposed) return proposalMessage(stored, proposed.proposal);
  }
  const message =
    panelsOf(state).length > 0
      ? panelsMessage(stored, pictures, options)
      : answerMessage(stored, pictures[ANSWER_PICTURE] ?? null, { ...options, pictures });
  const quietLine = message.parts.findLastIndex(({ kind }) => kind !== "footer" && kind !== "buttons") + 1;
  return { ...message, parts: message.parts.toSpliced(quietLine, 0, ...originParts(stored)) };
}

/** Nobody asked just now, so a scheduled message says whose it is and what it answers. */
function originParts({ run }: StoredRun): Part[] {
  const errand = errandOf(run.command);
  if (errand?.kind !== "slot") return [];
  const { creator, content, timing, title } = errand.schedule;
  const what = content.kind === "alert" ? "alert, checked" : "digest, sent";
  const question = content.kind === "question" ? `: ${title}` : ".";
  const whose = run.command.place.platform === "console" ? "Your" : `${nameOf(creator)}'s`;
  return [{ kind: "notice", tone: "info", text: `${whose} ${what} ${timingInWords(timing)}${question}` }];
}
