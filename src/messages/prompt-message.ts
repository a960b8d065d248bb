import { callName, type CallRecord, callsOf, type Prompt, promptsOf } from "../agent/calls.ts";
import { eventsOf, type RunState } from "../agent/run-state.ts";
import type { ConsentReason } from "../external/consent-rule.ts";
import { fieldsOf } from "../external/form.ts";
import type { Command } from "../runs/command.ts";
import { button, styledButton } from "./buttons.ts";
import { type Button, buttonRow, info, type Message, type Notice, type Part, warning } from "./message.ts";
import { plainMessage } from "./plain-message.ts";
import { moment, nameOf } from "./wording.ts";

const REASONS: Record<ConsentReason, string> = {
  confirm: "This tool always needs consent.",
  changes: "It may change something there.",
  data: "I wrote these arguments after seeing data, so they may carry some of it out.",
};

const SECRETS = "Never enter a password, a key, a token or card details here.";

/** A request for consent or input while it is open, and afterwards what was decided. */
export function promptMessage(prompt: Prompt, runId: string, { asker, timeZone }: Command): Message {
  const { call, number } = prompt;
  if (prompt.decided) {
    const buttons = prompt.decided.decision === "denied" ? [reversal(runId, prompt, "Approve after all")] : [];
    return plainMessage(decisionInWords(prompt), buttonRow(buttons));
  }
  const footer = {
    kind: "footer",
    text: `Only ${nameOf(asker)} can answer, until ${moment(prompt.until, timeZone)}. A new question here ends the wait.`,
  } as const;
  if (prompt.about === "consent") {
    const summary = `May I call ${callName(call)}?`;
    const buttons = [
      styledButton("approve-call", runId, "Approve", "primary", number),
      styledButton("deny-call", runId, "Deny", "danger", number),
    ];
    const parts: Part[] = [
      { kind: "text", text: `${summary} ${REASONS[prompt.reason]}` },
      { kind: "code", title: `Exactly this would be sent to ${call.server}`, code: call.arguments },
      footer,
      { kind: "buttons", buttons },
    ];
    return { summary, parts };
  }
  const { message, url } = prompt.form;
  const summary = `${callName(call)} asks for input`;
  const buttons = [
    styledButton("send-form", runId, url ? "Done" : "Submit", "primary", number),
    button("decline-form", runId, "Decline", number),
  ];
  const parts: Part[] = [
    { kind: "list", title: `${summary}, in its own words`, items: [message] },
    url
      ? { kind: "link", label: `Open ${new URL(url).host}`, url }
      : warning(`What you enter goes to ${call.server}. ${SECRETS}`),
    footer,
    { kind: "buttons", buttons, form: fieldsOf(prompt.form) },
  ];
  return { summary, parts };
}

function reversal(runId: string, { number }: Prompt, label: string): Button {
  return button("undo-denial", runId, label, number);
}

/** For the run's last message: one for each call that stayed denied. */
export function reversalButtons(runId: string, state: RunState): Button[] {
  const latest = new Map(
    promptsOf(state).flatMap((each) => (each.about === "consent" ? [[each.hash, each] as const] : [])),
  );
  const denied = [...latest.values()].filter(({ decided }) => decided?.decision === "denied");
  return denied.map((each, at) =>
    reversal(runId, each, denied.length > 1 ? `Approve denied call ${at + 1}` : "Approve after all"),
  );
}

function decisionInWords({ call, about, decided }: Prompt): string {
  const [who, name] = [decided?.by ? nameOf(decided.by) : "The asker", callName(call)];
  const outcome = about === "consent" ? "so it was not called" : "so the call ended";
  switch (decided?.decision) {
    case "approved":
      return `${who} approved ${name}.`;
    case "denied":
      return `${who} denied ${name}, ${outcome}.`;
    case "submitted":
      return `${who} gave ${name} the input that it asked for.`;
    case "declined":
      return `${who} declined to give ${name} its input, ${outcome}.`;
    case "lapsed":
      return `The ${about === "consent" ? "request to call" : "form of"} ${name} lapsed unanswered, ${outcome}.`;
    case "abandoned":
      return `A new question came while ${name} waited for ${about === "consent" ? "consent" : "input"}, ${outcome}.`;
    case undefined:
      return `The run ended while ${name} waited for ${about === "consent" ? "consent" : "input"}, ${outcome}.`;
  }
}

/** Why a call that was sent did nothing, by the code of its reply. */
const FAILURES: Readonly<Record<string, string>> = {
  SERVER_LOGIN: "was refused, because the server does not accept Footnote's log-in. An admin must mend that",
  SERVER_FORBIDDEN: "was refused, because the server does not allow you this. Ask whoever manages it for access",
  SERVER_BUSY: "was refused, because the server has had too many requests. Try again later",
  LINK_REFUSED: "ended, because it asked you to open a link that is not on the server's configured address",
  FORM_REFUSED: "ended, because it asked for a form that is too large to show",
  INPUT_UNAVAILABLE: "ended, because it asked for input that nobody could give",
};

/** What became of each call that asked, may have changed something or went wrong, whatever the model says of it. */
export function callNotices(state: RunState): Notice[] {
  const ofCalls = callsOf(state).flatMap((record) => {
    const text = outcomeInWords(record);
    const isWell = record.replied?.code === null || record.prompts.at(-1)?.decided?.decision === "denied";
    return text ? (isWell ? info : warning)(text) : [];
  });
  // A server that is down is worth a line only where the answer may be the poorer for it.
  const isWhole = state.ending?.status === "answered" && !state.report?.notAnswered;
  const faults = eventsOf(state, "server-failed").map(({ server, code, message }) =>
    code === "SERVER_DOWN" ? `${server} could not be reached.` : message,
  );
  return [...ofCalls, ...[...new Set(isWhole ? [] : faults)].map(warning)];
}

function outcomeInWords({ call, prompts, started, replied }: CallRecord): string | null {
  const last = prompts.at(-1);
  const name = callName(call);
  if (last && !started)
    return (
      decisionInWords(last) +
      (last.decided?.decision === "approved" ? " It could no longer be called, so nothing was sent." : "")
    );
  const approval = call.approvedBy ? `, with ${nameOf(call.approvedBy)}'s approval,` : "";
  if (last?.about === "form" && replied?.code?.startsWith("INPUT_") && last.decided?.decision !== "submitted")
    return (
      decisionInWords(last) + (started?.readOnly ? "" : " It had begun, so check there whether it changed anything.")
    );
  if (!replied || replied.code === "OUTCOME_UNKNOWN" || replied.code === "TOOL_UNKNOWN") {
    const caution = started?.readOnly
      ? ""
      : " It may have taken effect, so I did not repeat it. Check there before you ask again.";
    return `I called ${name}${approval} but never learned how the call ended.${caution}`;
  }
  const failure = FAILURES[replied.code ?? ""];
  if (failure) return `The call of ${name} ${failure}.`;
  if (started?.readOnly && !approval) return null;
  return replied.code
    ? `I called ${name}${approval} and it reported an error.`
    : `I called ${name}${approval.replace(/,$/, "")}.`;
}
