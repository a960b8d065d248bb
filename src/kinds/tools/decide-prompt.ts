import { coversRights, rightsOf } from "../../access/rights.ts";
import type { Decision } from "../../agent/call-events.ts";
import { callName, type Prompt, promptsOf } from "../../agent/calls.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { shorten } from "../../core/text.ts";
import { readForm } from "../../external/form.ts";
import { insertDecision, reverseDenial } from "../../ledger/decisions.ts";
import type { Press } from "../../messages/buttons.ts";
import type { Message } from "../../messages/message.ts";
import { plainMessage } from "../../messages/plain-message.ts";
import { nameOf } from "../../messages/wording.ts";
import { admitIn } from "../../runs/admission/admit.ts";
import { LONGEST_QUESTION } from "../../runs/admission/screen-question.ts";
import { endRun } from "../../runs/end-run.ts";
import { mayUse } from "../../runs/reading/usable-skills.ts";
import { RIGHTS_CHANGED } from "../../runs/reading/with-source.ts";
import { deciderOf } from "../adding-steps.ts";
import { sequel } from "../sequel.ts";
import type { DecisionBody } from "./prompts.ts";

type Pressable = Extract<Decision, "approved" | "denied" | "submitted" | "declined">;

const ABOUT: Record<Pressable, Prompt["about"]> = {
  approved: "consent",
  denied: "consent",
  submitted: "form",
  declined: "form",
};

const OVER = "This is no longer waiting for an answer.";
const NO_RIGHT = "Your access has changed, and you may no longer use this tool. Nothing was sent.";

/** The handler of one of a prompt's buttons. The run takes the decision up, and checks the asker's rights again. */
export function decidePrompt(decision: Pressable) {
  return async (press: Press): Promise<Message | null> => {
    const { stored, person, services, values = {} } = press;
    const found = promptOf(press, ABOUT[decision]);
    if (!found.ok) return plainMessage(found.message);
    const prompt = found.value;
    if (stored.run.state === "ended" || services.now() >= Date.parse(prompt.until)) return plainMessage(OVER);
    if (!prompt.decided && (decision === "approved" || decision === "submitted") && !hasRight(prompt, press)) {
      await endRun(stored.run, RIGHTS_CHANGED, services);
      return plainMessage(NO_RIGHT);
    }
    const filled =
      decision === "submitted" && prompt.about === "form" ? readForm(prompt.form, values) : accept(undefined);
    if (!filled.ok) return plainMessage(`Nothing was sent. ${filled.message}`);

    const body: DecisionBody = { by: deciderOf(person), content: filled.value };
    const hash = prompt.about === "consent" ? prompt.hash : undefined;
    const key = { runId: stored.run.id, number: prompt.number };
    if (!(await insertDecision(services.ledger, key, { decision, hash, body }))) return plainMessage(OVER);
    services.enqueue.run(stored.run, `decided-${prompt.number}`);
    return null;
  };
}

/** Makes a denial a grant for the same call, and asks the question again so that there is a run to claim it. */
export async function undoDenial(press: Press): Promise<Message | null> {
  const { stored, services } = press;
  const { id: runId, command } = stored.run;
  const found = promptOf(press, "consent");
  if (!found.ok) return plainMessage(found.message);
  if (!hasRight(found.value, press)) return plainMessage(NO_RIGHT);

  const { call, number } = found.value;
  const change = `\n(I now approve the call of ${callName(call)} that I denied. Make only that call, with the same arguments.)`;
  const text = shorten(command.question, LONGEST_QUESTION - change.length) + change;
  const question = { ...sequel(press), text, forModel: true };
  const admitted = await services.ledger.transaction(async (transaction) =>
    (await reverseDenial(transaction, { runId, number })) ? admitIn(transaction, question, services) : null,
  );
  admitted?.announce();
  return admitted
    ? null
    : plainMessage("That denial has been reversed already, or is over a day old. Ask again in words.");
}

function promptOf({ stored, action, person }: Press, about: Prompt["about"]): Outcome<Prompt> {
  const { asker } = stored.run.command;
  if (person.id !== asker.id) return refuse("NOT_ALLOWED", `Only ${nameOf(asker)}, who asked, can answer this.`);
  const prompt = promptsOf(stored.state).find(({ number }) => number === action.index);
  return prompt?.about === about ? accept(prompt) : refuse("NOT_OPEN", OVER);
}

function hasRight({ call }: Prompt, { stored: { run, state }, person, services: { settings } }: Press): boolean {
  const rights = rightsOf(person, settings.groups);
  const server = settings.mcpServers.find(({ name, tools }) => name === call.server && tools.includes(call.tool));
  const held = state.briefing?.rights ?? run.command.rights;
  return server !== undefined && mayUse(server, rights, run.command.place) && coversRights(rights, held);
}
