import { isWelcome } from "../access/admittance.ts";
import { reportMessage } from "../oversight/report-message.ts";
import { loadSettings } from "../config/load-settings.ts";
import { SetupError } from "../core/setup-error.ts";
import { countOf, listOf } from "../core/text.ts";
import { commandsByAddress, latestCommandBy } from "../ledger/people.ts";
import type { Part } from "../messages/message.ts";
import { explainAccess } from "../oversight/explain-access.ts";
import { erase, type Erasure } from "../oversight/erase.ts";
import { keptFrom, keptInWords } from "../oversight/kept-from.ts";
import { retract } from "../oversight/retract.ts";
import { lastWeek, weekOf } from "../oversight/week.ts";
import { weeklyReport } from "../oversight/weekly-report.ts";
import { inert, renderForTerminal } from "../platforms/terminal/render.ts";
import { type Services, withCurrent } from "../runs/services.ts";
import type { StoredCommand } from "../runs/stored-command.ts";
import { withLifetime } from "./lifetime.ts";
import { logFor } from "./connect-ledger.ts";
import { openServices } from "./open-services.ts";

const BY_WORKER = "A running worker replaces the messages in chat, and deletes their uploads.";

export function retractRun(id: string, options: { reason?: string; by?: string }): Promise<number> {
  return withServices(async (services) => {
    const retracted = await retract(id, { by: operator(options.by), reason: options.reason }, services);
    if (!retracted.ok) return fail(retracted.message);
    if (retracted.value === 0) return print(`${id} was retracted already.`);
    const others = retracted.value > 1 ? ` and ${countOf(retracted.value - 1, "run")} that it started` : "";
    const kept = keptInWords(await keptFrom(id, services.ledger));
    return print(
      `Retracted ${id}${others}. ${BY_WORKER}${kept && `${kept} Say “tiles” or “schedules” in chat to remove it.`}`,
    );
  });
}

interface EraseOptions {
  readonly thread?: string;
  readonly person?: string;
  readonly dryRun?: boolean;
  readonly retract?: boolean;
  readonly by?: string;
  readonly json?: boolean;
}

export function eraseRuns({ thread, person, by, json, ...flags }: EraseOptions): Promise<number> {
  if (thread && person) throw new SetupError("--thread cannot be used with --person. Erase one, and then the other.");
  const target = thread ? { thread } : person ? { person } : null;
  if (!target) throw new SetupError("Say what to erase, with --thread ID or --person USER.");
  const options = { by: operator(by), dryRun: flags.dryRun ?? false, retract: flags.retract ?? false };
  return withServices(async (services) => {
    const erased = await erase(target, options, services);
    if (!erased.ok) return fail(erased.message);
    if (json) return print(JSON.stringify({ dryRun: options.dryRun, ...erased.value }));
    return print(inWords(erased.value, options));
  });
}

export function report({ week: day, json }: { week?: string; json?: boolean }): Promise<number> {
  return withServices(async (services) => {
    const week = day === undefined ? lastWeek(services.now(), services.settings) : weekOf(day, services.settings);
    if (day !== undefined && !(/^\d{4}-\d\d-\d\d$/.test(day) && week.from.isValid))
      throw new SetupError(`--week takes any day of the week as YYYY-MM-DD, and ${inert(day)} is not one.`);
    // Only Slack knows which of its channels are private. Whoever runs this can read their questions on the ledger.
    const made = await weeklyReport(week, services, async ({ closed, thread }) => !closed && thread !== null);
    return print(json ? JSON.stringify(made) : renderForTerminal(reportMessage(made)).trimEnd());
  });
}

export function access(user: string, { json }: { json?: boolean }): Promise<number> {
  return withServices((opened) =>
    withCurrent(opened, async (services) => {
      // A group may list someone by id or by address, and only what they have asked ties the two together.
      const { ledger } = services;
      const commands = user.includes("@") ? await commandsByAddress<StoredCommand>(ledger, user) : [];
      const known = (
        commands.find(({ asker }) => asker.id !== user) ?? (await latestCommandBy<StoredCommand>(ledger, user))
      )?.asker;
      const person = known ?? { id: user };
      const welcome = isWelcome(person, services.settings.allow);
      const explained = explainAccess(person, services);
      if (json) return print(JSON.stringify({ person, known: known !== undefined, welcome, ...explained }));

      const title = [...new Set([person.name, person.id, person.email].filter(Boolean))].join(", ");
      const unknown =
        "Nobody has asked as this, so a group that lists them under another id or address is not seen here.";
      const refused = `As ${person.outsider === "guest" ? "a guest" : "someone external"}, they are refused. “allow” in the settings changes that.`;
      const parts: Part[] = [
        { kind: "list", title, items: welcome ? [...explained.reasons, ...(known ? [] : [unknown])] : [refused] },
        ...(welcome ? explained.sources : []).map(({ name, reasons }): Part => ({
          kind: "list",
          title: name,
          items: reasons,
        })),
      ];
      return print(renderForTerminal({ summary: title, parts }).trimEnd());
    }),
  );
}

function inWords(
  { erased, erasedBefore, stopped, trimmed, deleted }: Erasure,
  options: Required<Pick<EraseOptions, "dryRun" | "retract">>,
): string {
  const did = (done: string, verb: string) => (options.dryRun ? `Would ${verb}` : done);
  const things = [
    [deleted.files, "file"],
    [deleted.votes, "vote"],
    [deleted.verified_answers, "verified answer"],
    [deleted.notes, "note"],
    [deleted.tiles, "tile"],
    [deleted.schedules, "schedule"],
    [deleted.console_entries, "console message"],
  ] as const;
  const gone = things.flatMap(([count, noun]) => (count > 0 ? [countOf(count, noun)] : []));
  const runs = erased.length + erasedBefore.length;
  if (runs + gone.length === 0)
    return "Nothing on this ledger is theirs. Check the id: an e-mail address finds nobody who has been erased.";
  const lines = [
    stopped.length > 0 && `${did("Stopped", "stop")} ${countOf(stopped.length, "live run")}.`,
    erased.length > 0 && `${did("Erased", "erase")} ${countOf(erased.length, "run")}. Cost and audit facts stay.`,
    erasedBefore.length > 0 && `${countOf(erasedBefore.length, "run")} had been erased already.`,
    gone.length > 0 && `${did("Deleted", "delete")} ${listOf(gone)}.`,
    trimmed.length > 0 &&
      `${did("Dropped", "drop")} the prompts of ${countOf(trimmed.length, "later run")} in the same conversations.`,
    options.retract
      ? `${did("Retracted", "retract")} their answers. ${BY_WORKER}`
      : "Answers that were posted in Slack or Teams stay there. --retract takes them back too.",
    options.dryRun && "Nothing was changed.",
  ];
  return lines.filter(Boolean).join("\n");
}

function operator(by: string | undefined) {
  return { id: by ?? process.env["USER"] ?? "operator" };
}

function withServices(work: (services: Services) => Promise<number>): Promise<number> {
  const settings = loadSettings({ env: process.env, cwd: process.cwd() });
  return withLifetime(async (lifetime) => {
    const { services } = await openServices(settings, { log: logFor(settings, "error"), lifetime, callsModels: false });
    return work(services);
  });
}

function print(text: string): number {
  process.stdout.write(`${text}\n`);
  return 0;
}

function fail(message: string): number {
  process.stderr.write(`${inert(message)}\n`);
  return 1;
}
