import { dataTeamButton } from "../kinds/question/controls.ts";
import type { Press } from "../messages/buttons.ts";
import type { Button, Message } from "../messages/message.ts";
import { plainMessage } from "../messages/plain-message.ts";
import { dataTeamFor } from "../runs/data-team.ts";
import { tellDataTeam } from "./tell-data-team.ts";

const REPLIES = {
  told: "I am passing this on to the data team.",
  "told-before": "You have asked the data team about this already.",
  "no-channel": "No channel is set up for the data team. An admin can name one under oversight in the settings.",
};

export function dataTeamOffer({ stored: { run }, services }: Press): Button[] {
  return dataTeamFor(run.command.place, services.settings) ? [dataTeamButton(run.id)] : [];
}

export async function askDataTeam({ stored: { run }, person, services }: Press): Promise<Message> {
  return plainMessage(REPLIES[await tellDataTeam(services.ledger, { kind: "help", run, person }, services.settings)]);
}
