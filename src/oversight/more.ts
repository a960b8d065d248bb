import { isAdmin } from "../access/rights.ts";
import { abilitiesOf } from "../core/abilities.ts";
import { autoRunButtons } from "../kinds/hand-over/offer-parts.ts";
import { askModelButtons, thumbButtons } from "../kinds/question/controls.ts";
import { verifyButtons } from "../kinds/verified/verified-parts.ts";
import { votesOn } from "../ledger/votes.ts";
import type { Press } from "../messages/buttons.ts";
import { type Button, buttonRow, type Message } from "../messages/message.ts";
import { dataTeamOffer } from "./ask-data-team.ts";
import { retractOffer } from "./retraction.ts";

const asPlainButton = ({ id, label }: Button): Button => ({ id, label });

/** The rarer things to do with an answer. Each gives the buttons that this person may use on it now. */
const OFFERS: readonly ((press: Press) => readonly Button[] | Promise<readonly Button[]>)[] = [
  ({ stored }) => askModelButtons(stored),
  ({ stored }) => autoRunButtons(stored),
  dataTeamOffer,
  ({ stored, person, services }) => verifyButtons(stored, isAdmin(person, services.settings)),
  retractOffer,
  ({ stored, place }) => (abilitiesOf(place).thumbsExpire ? thumbButtons(stored.run.id).map(asPlainButton) : []),
];

/** What "More" shows, to the presser alone, so that an answer carries no button that most readers cannot use. */
export async function more(press: Press): Promise<Message> {
  const { id } = press.stored.run;
  const votes = await votesOn(press.services.ledger, id);
  const count = (thumb: string) => votes.filter((vote) => vote.thumb === thumb).length;
  const buttons = (await Promise.all(OFFERS.map(async (offer) => offer(press)))).flat();
  const rest = buttons.length > 0 ? "" : " Only admins can verify or retract it.";
  const text = `This answer is ${id}. Its thumbs are ${count("up")} up and ${count("down")} down.${rest}`;
  return { summary: "More to do with this answer", parts: [{ kind: "text", text }, ...buttonRow(buttons)] };
}
