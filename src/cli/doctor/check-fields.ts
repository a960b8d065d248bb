import { basename } from "node:path";
import { parseYamlFile, readYamlText } from "../../config/yaml-file.ts";
import { countOf, listOf } from "../../core/text.ts";
import { additionsSchema } from "../../semantic/dbt/additions.ts";
import { type ModelCheck, modelChecks } from "../../semantic/model-checks.ts";
import { modelTraps } from "../../semantic/model-traps.ts";
import type { Field, SemanticModel } from "../../semantic/model/model.ts";
import { pathOfField } from "../../semantic/model/read-tables.ts";
import { AGENT_READ_LIMITS, type Catalogue, type Source } from "../../sources/source.ts";
import { type Finding, findingsOn } from "./finding.ts";

const AT_ONCE = 2;
const MOST_SHOWN = 100;

interface Trouble {
  readonly kind: "wrong" | "slow" | "away";
  readonly text: string;
}

interface Patience {
  readonly timeZone: string;
  /** For each statement. */
  readonly seconds: number;
}

/** Runs each table, field and join of a model, and looks for rows that share a key. */
export async function checkFields(model: SemanticModel, source: Source, patience: Patience): Promise<Finding[]> {
  const catalogue = await source.catalogue();
  const checks = modelChecks(model, source.dialect, catalogue.ok ? catalogue.value : undefined);
  const outcomes: (Trouble | null)[] = [];
  const waiting = checks.entries();
  const located = locatorOf(model);
  let isAway = false;
  async function work(): Promise<void> {
    for (const [at, check] of waiting) {
      if (isAway) return;
      const trouble = await run(check, source, patience);
      outcomes[at] =
        trouble?.kind === "wrong"
          ? { ...trouble, text: located(check.part, trouble.text + alsoBroken(check.part, model)) }
          : trouble;
      isAway ||= trouble?.kind === "away";
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));

  const about = findingsOn(`semantic model of ${source.name}`);
  const textsOf = (kind: Trouble["kind"]) =>
    outcomes.flatMap((trouble) => (trouble?.kind === kind ? trouble.text : []));
  const [wrong, slow, [away]] = [textsOf("wrong"), textsOf("slow"), textsOf("away")];
  const findings = [
    wrong.length > 0 &&
      about.failed(listed(`${wrong.length} of ${countOf(checks.length, "check")} failed in ${model.path}.`, wrong)),
    slow.length > 0 &&
      about.warning(
        listed(
          `These could not be confirmed in ${patience.seconds} s. Try again, or raise the source's statementSeconds.`,
          slow,
        ),
      ),
    away !== undefined && about.failed(`The checks were cut short. ${away}`),
  ].filter((finding) => finding !== false);
  // A trap's statement would only fail again where a check did.
  const traps =
    wrong.length === 0 && away === undefined && catalogue.ok
      ? await checkTraps(model, catalogue.value, source, patience)
      : [];
  return [...(findings.length > 0 ? findings : [about.ok(allWell(model))]), ...traps];
}

/** Warns of what runs, and may still give a wrong number. */
async function checkTraps(
  model: SemanticModel,
  catalogue: Catalogue,
  source: Source,
  { timeZone, seconds }: Patience,
): Promise<Finding[]> {
  const options = { timeZone, limits: { ...AGENT_READ_LIMITS, timeoutMs: seconds * 1_000 } };
  const located = locatorOf(model);
  const warnings: string[] = [];
  for (const { part, what, sql, judge } of modelTraps(model, catalogue)) {
    const read = sql === null ? null : await source.read(sql, options);
    const warning =
      read?.ok === false ? `Cannot check ${what}: ${read.message.split("\n")[0]}` : judge(read?.value.rows ?? []);
    if (warning) warnings.push(located(part, warning));
  }
  const open = model.cautions.map(({ part, text }) => located(part, text));
  return [
    ...(warnings.length > 0
      ? [findingsOn(`definitions of ${source.name}`).warning(listed("These may give wrong numbers.", warnings))]
      : []),
    ...(open.length > 0
      ? [
          findingsOn(`cautions of ${source.name}`).warning(
            listed("Answers warn of these until you remove their `caution`.", open),
          ),
        ]
      : []),
  ];
}

async function run(
  { what, sql, expect, remedy }: ModelCheck,
  source: Source,
  { timeZone, seconds }: Patience,
): Promise<Trouble | null> {
  const read = await source.read(sql, { timeZone, limits: { ...AGENT_READ_LIMITS, timeoutMs: seconds * 1_000 } });
  if (read.ok) {
    const holds = expect === "runs" || read.value.rows.length === 0;
    return holds ? null : { kind: "wrong", text: `It is not true that ${what}. ${remedy}` };
  }
  if (read.code === "STATEMENT_TIMEOUT") return { kind: "slow", text: what };
  if (read.code === "SOURCE_UNAVAILABLE" || read.code === "SOURCE_UNSAFE") return { kind: "away", text: read.message };
  const cause = read.message.split("\n")[0]?.replace(/\.$/, "");
  return { kind: "wrong", text: `Cannot confirm that ${what}: ${cause}. ${remedy}` };
}

export function listed(heading: string, items: readonly string[], most = MOST_SHOWN): string {
  const more = items.length > most ? [`… and ${items.length - most} more`] : [];
  return [heading, ...items.slice(0, most), ...more].join("\n- ");
}

function allWell({ fields, joins }: SemanticModel): string {
  const drafts = [...fields.values()].filter((field) => field.kind !== "dimension" && field.draft).length;
  const unreviewed = drafts > 0 ? ` ${countOf(drafts, "measure is", "measures are")} still marked as a draft.` : "";
  return `${countOf([...fields.values()].filter((field) => !("original" in field)).length, "field")} and ${countOf(joins.length, "join")} run, and every key is unique.${unreviewed}`;
}

type Part = ModelCheck["part"];

/** The result puts the line of a part of the model before what is said of it. */
function locatorOf(model: SemanticModel): (part: Part, remark: string) => string {
  const text = readYamlText(model.path);
  const file = text.ok ? parseYamlFile(text.value, model.path, additionsSchema) : text;
  const isDbts = (part: Part) => {
    if ("kind" in part) return Boolean(part.dbt);
    return "from" in part ? Boolean(part.entity) : Boolean(model.dbt?.tables.has(part));
  };
  return (part, remark) =>
    isDbts(part)
      ? `dbt: ${remark}`
      : file.ok
        ? `${basename(model.path)}:${file.lineOf(keysOf(part, model))}: ${remark}`
        : remark;
}

function alsoBroken(part: Part, { fields }: SemanticModel): string {
  const built = [...fields.values()].filter((field) => isBuiltOn(field, part)).map(({ name }) => name);
  return built.length > 0 ? ` It also breaks ${listOf(built)}.` : "";
}

function keysOf(part: Part, { joins }: SemanticModel): (string | number)[] {
  if ("kind" in part) return pathOfField(part);
  return "from" in part ? ["joins", joins.indexOf(part)] : ["tables", part.name];
}

function isBuiltOn(field: Field, part: Part): boolean {
  return field.kind === "derived" && field.uses.some((used) => used === part || isBuiltOn(used, part));
}
