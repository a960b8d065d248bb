import { inGroups } from "../access/admittance.ts";
import { rightsOf } from "../access/rights.ts";
import { hintsFor, readPlanned } from "../agent/read-planned.ts";
import { hiddenTables, tableNotes, tablesRead } from "../agent/tables-read.ts";
import { withTimeliness } from "../agent/timeliness.ts";
import { loadSettings } from "../config/load-settings.ts";
import { isModelled, type Settings, type SourceSettings } from "../config/settings.ts";
import { balanceNotes } from "../core/column-traits.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { SetupError } from "../core/setup-error.ts";
import { listOf, messageOf } from "../core/text.ts";
import type { Part } from "../messages/message.ts";
import { tableOf } from "../messages/result-parts.ts";
import { inert, renderForTerminal } from "../platforms/terminal/render.ts";
import { sourceFor } from "../runs/reading/bound-source.ts";
import { type ConfiguredSource, openSources } from "../runs/reading/configured-sources.ts";
import { agesFor } from "../runs/reading/data-ages.ts";
import { exclusionStatus } from "../runs/reading/exclusion-status.ts";
import { semanticsFor } from "../runs/reading/source-access.ts";
import { followsUserGroups, hasLapsed, openMembers } from "../runs/user-groups/members.ts";
import { planQuery } from "../semantic/plan-query.ts";
import { AGENT_READ_LIMITS } from "../sources/source.ts";
import { type Lifetime, withLifetime } from "./lifetime.ts";
import { chooseData } from "./pick-source.ts";
import { readInput } from "./read-input.ts";

const MOST_SPEC_BYTES = 1024 * 1024;

export interface QueryOptions {
  readonly source?: string;
  readonly as?: string;
  readonly sql?: boolean;
  readonly json?: boolean;
}

export async function query(path: string, options: QueryOptions): Promise<number> {
  const settings = await chooseData(loadSettings({ env: process.env, cwd: process.cwd() }), options);
  const chosen = sourceWithModel(settings, options.source);
  const spec = await readSpec(path);

  return withLifetime(async (lifetime) => {
    const sources = openSources([chosen]);
    lifetime.onEnd(() => sources.close());
    const current = options.as ? await withUserGroups(settings, lifetime) : settings;
    const output = spec.ok ? await run(spec.value, sources.get(chosen.name), current, options) : spec;
    if (output.ok) process.stdout.write(output.value);
    else if (options.json) process.stdout.write(line({ error: { class: output.code, message: output.message } }));
    else process.stderr.write(`${output.code}: ${inert(output.message)}\n`);
    return output.ok ? 0 : 1;
  });
}

/** Only a group that follows Slack needs the ledger. */
async function withUserGroups(settings: Settings, lifetime: Lifetime): Promise<Settings> {
  if (!followsUserGroups(settings)) return settings;
  const { logFor, connectLedger } = await import("./connect-ledger.ts");
  const { ledger, log } = await connectLedger(settings, logFor(settings, "error"), lifetime);
  const members = openMembers(ledger, log);
  await members.read(settings);
  return members.fillIn(settings);
}

async function run(
  spec: unknown,
  configured: ConfiguredSource | null,
  settings: Settings,
  options: QueryOptions,
): Promise<Outcome<string>> {
  if (!configured?.model)
    throw new SetupError(
      'The source\'s dbt project has no semantic models. "footnote init --dbt" drafts a model file.',
    );
  const { source, model } = configured;
  const { timeZone, weekStart, fiscalYear, groups } = settings;
  const asker = { id: options.as ?? "" };
  if (model.filters.length > 0 && hasLapsed(asker, settings)) {
    return refuse(
      "SecurityPolicy",
      `Slack has not confirmed the groups of ${asker.id} lately, so rows would be missing. Start "footnote serve", or run "footnote doctor".`,
    );
  }
  const rights = rightsOf(asker, groups);
  if (!inGroups(rights, configured.settings.groups)) {
    return refuse(
      "SecurityPolicy",
      `The source ${source.name} is kept to some groups. Pass --as with a member of one.`,
    );
  }
  // The catalogue only refines the statement, so --sql works without a database.
  const catalogue = await source.catalogue();
  const status = catalogue.ok ? await exclusionStatus(configured) : null;
  if (status && !status.ok) return status;
  const access = { rights, now: new Date(), timeZone, weekStart, fiscalYear };
  const semantics = semanticsFor(configured, model, access, catalogue.ok ? catalogue.value : undefined);
  const plan = planQuery(model, spec, semantics.context);
  if (!plan.ok) return plan;
  const { sql, corrections, reading } = plan.value;
  if (options.sql)
    return accept(
      options.json
        ? line({ sql, columns: plan.value.columns.map(({ name }) => name), rows: [], corrections })
        : `${sql}\n`,
    );
  if (!catalogue.ok) return catalogue;
  const tables = tablesRead(catalogue.value, sql);
  const hidden = hiddenTables(catalogue.value, tables);
  if (hidden) return hidden;

  const hints = await hintsFor(plan.value, semantics);
  const { extent } = plan.value;
  const ages = await agesFor(configured, semantics.context)(extent.tables);
  const limits = { ...AGENT_READ_LIMITS, timeoutMs: configured.settings.statementSeconds * 1_000 };
  const read = await readPlanned(plan.value, {
    semantics,
    hints,
    keys: await semantics.checkKeys(plan.value.trustedKeys),
    read: (statement) => sourceFor(configured, rights).read(statement, { limits, timeZone }),
  });
  if (!read.ok) return read;
  const timely = withTimeliness(read.value, {
    dialect: source.dialect,
    sql,
    extent,
    ages,
    now: access.now,
    timeZone,
  });
  const { result, warnings } = timely;
  const notes = [...balanceNotes(result), ...timely.notes, ...tableNotes(catalogue.value, tables)];
  if (options.json) {
    const { columns, types, rows } = result;
    return accept(line({ sql, columns, types, rows, corrections, hints, warnings, notes, reading, freshness: ages }));
  }
  const remarks = [...warnings, ...notes].map((text): Part => ({ kind: "text", text }));
  return accept(
    renderForTerminal({ summary: "", parts: [tableOf(result), ...remarks, { kind: "reading", lines: reading }] }),
  );
}

function sourceWithModel({ sources }: Settings, name: string | undefined): SourceSettings {
  const modelled = Object.values(sources).filter(
    (source) => isModelled(source) && (name ?? source.name) === source.name,
  );
  const [chosen, ...rivals] = modelled.length > 1 ? modelled.filter((source) => source.default) : modelled;
  if (chosen && rivals.length === 0) return chosen;
  if (modelled.length > 1)
    throw new SetupError(
      `Pass --source ${listOf(
        modelled.map((source) => source.name),
        "or",
      )}.`,
    );
  const subject = name ? `The source ${name} has no semantic model` : "No source has a semantic model";
  throw new SetupError(`${subject}. Name one under its "semantic" key; "footnote init" drafts one.`);
}

async function readSpec(path: string): Promise<Outcome<unknown>> {
  const text = await readInput(path, MOST_SPEC_BYTES).catch((error: unknown) => {
    throw new SetupError(`The spec cannot be read: ${messageOf(error)}. Give a JSON file, or - for standard input.`);
  });
  const invalid = (why: string) => refuse("InvalidSpec", `The spec is not valid JSON in UTF-8: ${why}`);
  if (!text.ok) {
    return text.code === "NOT_TEXT"
      ? invalid(text.message)
      : refuse("InvalidSpec", "The spec is over 1 MiB. Use fewer values.");
  }
  // A spec that is copied from a chat or a page comes in a Markdown fence.
  const json = /^\s*```\w*\s([^]*)```\s*$/.exec(text.value)?.[1] ?? text.value;
  try {
    return accept(JSON.parse(json));
  } catch (error) {
    return invalid(/,\s*[\]}]/.test(json) ? "Remove the comma before a closing bracket." : messageOf(error));
  }
}

function line(value: object): string {
  return `${JSON.stringify(value)}\n`;
}
