import { maySee, tilesAt } from "../kinds/board/board.ts";
import { readRequest } from "../kinds/schedule/read-request.ts";
import { type Admission, admit } from "../runs/admission/admit.ts";
import { noteIn } from "../runs/admission/leading-words.ts";
import type { Question } from "../runs/admission/question.ts";
import { hasDataFile } from "../runs/attachments/attachment.ts";
import type { Services } from "../runs/services.ts";

const NAMED_SOURCE = /^in\s+[\p{L}\p{N}_.-]+\s*:\s*/iu;
/** "Remember that chart?" asks something. */
const REMEMBER_THAT =
  /^(in\s+\S+\s*:\s*)?(?:please\s+)?(?:remember|(?:make|add|take) a note)(?:,| that|\s*:)\s(?![^]*\?$)/iu;
const BOARD = /^(?:(?:show|post|send)(?: me| us)? )?(?:(?:the|my|our) )?(?:dash)?board[.!?]?$/i;

/** Admits what someone said: as a board, a request for a schedule, a note or else a question. */
export async function submit(question: Question, services: Services): Promise<Admission> {
  // Only a question reads files, and none is to be dropped without a word.
  if (hasDataFile(question.attachments)) return admit({ ...question, job: { kind: "question" } }, services);
  const said = question.text.trim();
  const note = noteIn(said.replace(REMEMBER_THAT, "$1remember: "));
  // A note is never a request for a schedule, whatever times it speaks of.
  if (note !== null) return admit({ ...question, job: { kind: "note", text: note } }, services);
  const text = said.replace(NAMED_SOURCE, "");
  const isNamed = text !== said || question.source !== undefined;
  if (BOARD.test(text)) return admitBoard(question, isNamed, services);
  const request = readRequest(text);
  if (!request) return admit(question, services);

  const [only, other] = !isNamed && /\bboard$/i.test(request.subject) ? await boardSources(question, services) : [];
  return admit(
    { ...question, job: { kind: "proposal", request }, source: question.source ?? (other ? undefined : only) },
    services,
  );
}

/** A run reads one source, so a board that spans several is posted as one message for each. */
async function admitBoard(question: Question, isNamed: boolean, services: Services): Promise<Admission> {
  const [first, ...others] = isNamed ? [] : await boardSources(question, services);
  const job = { kind: "board" } as const;
  const admission = await admit({ ...question, job, source: first ?? question.source }, services);
  for (const source of others) {
    const id = JSON.stringify([question.place.workspace, question.place.channel, question.origin, source]);
    await admit({ ...question, job, source, origin: { kind: "request", id } }, services);
  }
  return admission;
}

async function boardSources({ place, asker }: Question, services: Services<"settings" | "ledger">): Promise<string[]> {
  const tiles = await tilesAt(services.ledger, place);
  return [...new Set(tiles.filter((tile) => maySee(asker, tile, services.settings)).map(({ source }) => source))];
}
