import { inGroups, isWelcome } from "../../access/admittance.ts";
import { rightsOf } from "../../access/rights.ts";
import type { WorkflowName } from "../../agent/command.ts";
import type { Choice } from "../../agent/events.ts";
import { DEFAULT_WORKFLOW } from "../../agent/workflows.ts";
import type { SourceSettings } from "../../config/settings.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import { accept, type Accepted, type Refusal, refuse } from "../../core/refusal.ts";
import { countOf } from "../../core/text.ts";
import type { Precedents } from "../../ledger/precedents.ts";
import type { Session } from "../../ledger/session.ts";
import type { Profile } from "../../models/profiles.ts";
import type { Services } from "../services.ts";
import { autoRunRefusal } from "./auto-run.ts";
import { chooseProfile } from "./choose-profile.ts";
import { chooseSource, sourcesIn } from "./choose-source.ts";
import { readLeadingWords } from "./leading-words.ts";
import type { Question } from "./question.ts";

export const LONGEST_QUESTION = 4_000;

export type Screened =
  | Accepted<{
      source: SourceSettings;
      question: string;
      workflow: WorkflowName;
      autoRun: boolean;
      profile: Profile | null;
    }>
  | (Refusal & { readonly choices?: Choice[] });

/** Whether a question may be asked, and of what. */
export async function screenQuestion(
  question: Question,
  { unfinished, threadSource: inThread, autoRun: hasAutoRun }: Precedents,
  session: Session,
  services: Services<"settings" | "profiles" | "now">,
): Promise<Screened> {
  const { settings, profiles } = services;
  const { place, asker, origin } = question;
  if (!isWelcome(asker, settings.allow)) {
    return refuse("OUTSIDER", "I answer only full members of this workspace. Ask one of them to put the question.");
  }
  // A button's question was within the limit when it was asked, and has only gained the option that was chosen.
  const isFileAlone = question.text.trim() === "" && Boolean(question.attachments?.length);
  const problem = origin.kind === "press" || isFileAlone ? null : problemWith(question.text.trim());
  if (problem) return problem;
  if (unfinished >= settings.budget.waitingQuestions) {
    const open = countOf(unfinished, "question");
    return refuse("TOO_MANY_WAITING", `You have ${open} waiting, which is the limit. Ask again when one is answered.`);
  }

  const rights = rightsOf(asker, settings.groups);
  const { text, ...directions } = readLeadingWords(question.text.trim(), profiles.size > 1 ? [...profiles.keys()] : []);
  const workflow = directions.workflow ?? question.workflow ?? DEFAULT_WORKFLOW;
  const noAutoRun = abilitiesOf(place).messages
    ? autoRunRefusal(rights, settings, workflow)
    : refuse("AUTO_RUN_NEEDS_CHAT", "Auto-run sends a file to a chat, and there is none here. Ask again without it.");
  if (directions.autoRun && noAutoRun) return noAutoRun;

  const all = Object.values(settings.sources);
  const mayAsk = ({ groups }: SourceSettings) => inGroups(rights, groups);
  const here = sourcesIn(place, all);
  if (here.length > 0 && !here.some(mayAsk)) {
    return refuse("NOT_IN_GROUP", "The data here is kept to groups that you are not in. An admin can add you to one.");
  }
  const named = directions.profile ?? question.profile ?? null;
  const chosen = chooseSource(all, { text, place, mayAsk, named: question.source ?? null, inThread });
  if (!chosen.ok) {
    const words = [directions.workflow, directions.autoRun && "auto-run", named && `with ${named}`];
    const lead = words.map((word) => (word ? `${word}: ` : "")).join("");
    return { ...chosen, choices: chosen.choices?.map((choice) => ({ ...choice, question: lead + choice.question })) };
  }
  const profile = await chooseProfile({ named, source: chosen.value.source, place }, session, services);
  if (!profile.ok) return profile;
  // A standing auto-run is kept where the workflow cannot use it, so that the answer can say so.
  const mayAutoRun = !noAutoRun || noAutoRun.code === "AUTO_RUN_NEEDS_AN_ANSWER";
  const autoRun = mayAutoRun && (directions.autoRun || hasAutoRun);
  return (
    (chosen.value.question === "" && !isFileAlone && problemWith("")) ||
    accept({ ...chosen.value, workflow, autoRun, profile: profile.value })
  );
}

/** Why a text cannot be a question, whatever the settings. */
export function problemWith(text: string): Refusal<"QUESTION_EMPTY" | "QUESTION_TOO_LONG"> | null {
  if (!/[^\s\p{C}]/u.test(text)) {
    return refuse("QUESTION_EMPTY", "The question is empty. Ask me something about your data, in your own words.");
  }
  const { length } = Array.from(text);
  if (length <= LONGEST_QUESTION) return null;
  const [has, limit] = [length, LONGEST_QUESTION].map((count) => count.toLocaleString("en-US"));
  return refuse(
    "QUESTION_TOO_LONG",
    `The question has ${has} characters, and the limit is ${limit}. Shorten it and ask again.`,
  );
}
