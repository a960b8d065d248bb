import { relative } from "node:path";
import { countOf } from "../../core/text.ts";
import { inert } from "../../platforms/terminal/render.ts";
import type { Draft } from "../../semantic/draft/draft-model.ts";
import { named } from "../../semantic/draft/write-model.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import { suggestQuestions } from "../../reader/suggest-questions.ts";
import type { Finding } from "../doctor/finding.ts";
import { sourceText, urlVariable, type Written } from "./settings-text.ts";

const MOST_NAMED = 12;
const QUESTIONS = 4;
const WIDTH = 98;

const shown = (path: string) => (relative(".", path).startsWith("..") ? path : relative(".", path) || ".");
const forShell = (word: string) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`);

function listing(heading: string, names: readonly string[], most = MOST_NAMED): string[] {
  const lines = inert(named(names, most)).match(new RegExp(`\\S.{0,${WIDTH}}(?= |$)|\\S+`, "gu")) ?? [];
  return names.length > 0 ? [[heading, ...lines].join("\n  ")] : [];
}

function listed(heading: string, items: readonly string[]): string[] {
  const lines = [...new Set(items)];
  const more = lines.length > MOST_NAMED ? [`and ${lines.length - MOST_NAMED} more`] : [];
  return lines.length > 0 ? [[heading, ...lines.slice(0, MOST_NAMED).map(inert), ...more].join("\n  ")] : [];
}

const cautionLines = ({ cautions }: SemanticModel) =>
  cautions.map(({ part, text }) => ("name" in part ? `${part.name}: ${text}` : text));

/** Paragraphs on what was written, what Footnote will read of its own accord, and what was left out. */
export function describeDraft(
  written: Written & { readonly modelPath: string },
  draft: Draft,
  model: SemanticModel,
  unfinished: readonly string[],
): string[] {
  const dimensions = [...model.fields.values()].filter((field) => field.kind === "dimension");
  const contents = [
    countOf(model.tables.size, "table"),
    countOf(model.joins.length, "join"),
    countOf(model.fields.size - dimensions.length, "measure"),
    countOf(dimensions.length, "dimension"),
  ];
  const sampled = dimensions.filter(({ values }) => values).map(({ name }) => name);
  return [
    `Wrote ${shown(written.modelPath)}: ${contents.join(", ")}.\n${settingsLine(written)}`,
    ...listing(
      "Footnote will read the values of these, to know them in a question. To object, remove `values: true`:",
      sampled,
      Infinity,
    ),
    ...listed(
      "Left out of every answer:",
      [...model.tables.values()].flatMap(({ whereLabel }) => whereLabel?.replace(/^without /, "") ?? []),
    ),
    ...listed(
      "Undecided. Answers that depend on these warn of them, until you remove their `caution`:",
      cautionLines(model),
    ),
    ...listing("Left out, as they look like secrets:", draft.secretColumns),
    ...listing("Left out, as they look personal:", draft.personalColumns),
    ...draft.tablesLeftOut.flatMap(([reason, tables]) =>
      listing(`${countOf(tables.length, "table")} left out (${reason}):`, tables),
    ),
    ...listing("Drafted partly from names alone, as a look at their rows failed or took too long:", unfinished),
  ];
}

function settingsLine(written: Written): string {
  return written.keptSettings
    ? `${shown(written.settingsPath)} exists, and is unchanged. Add this under its \`sources:\`\n${sourceText(written)}`
    : `Wrote ${shown(written.settingsPath)}, with the source "${written.source.name}".`;
}

export function describeProject(written: Written, findings: readonly Finding[], { fields }: SemanticModel): string[] {
  const sampled = [...fields.values()].flatMap((field) =>
    field.kind === "dimension" && field.values ? field.name : [],
  );
  return [
    `The dbt project has semantic models, so nothing was drafted.\n${settingsLine(written)}`,
    ...findings.map(({ message }) => message.split("\n").map(inert).join("\n")),
    ...listing(
      "Footnote will read the values of these, to know them in a question. To object, set `values: false` in a model file:",
      sampled,
      Infinity,
    ),
  ];
}

export function nextSteps(written: Written, model: SemanticModel): string[] {
  const { folder, keptSettings, source, modelPath } = written;
  // Under npx the command is on PATH for this process only.
  const footnote = process.env["npm_command"] === "exec" ? "npx footnote" : "footnote";
  const from = keptSettings ? `--source ${source.name} ` : "";
  // No value has been read, and none is until the person has had the chance to object.
  const context = { model, values: new Map(), now: new Date(), timeZone: "UTC", favour: "Revenue" };
  const questions = suggestQuestions(context, QUESTIONS);
  const commands = [
    ...(shown(folder) === "." ? [] : [`cd ${forShell(shown(folder))}`]),
    ...questions.map(
      (question) =>
        `${footnote} ask ${from}${/^[\p{L}\p{N} ?]+$/u.test(question) ? `"${question}"` : forShell(question)}`,
    ),
    `${footnote} demo`,
  ];
  return [
    ...passwordStep(written),
    ["Try it:", ...commands.map(inert)].join("\n  "),
    modelPath === null
      ? `\`${footnote} doctor\` runs each definition against the database.`
      : `The model is a draft. Read the comments marked DECIDE in ${shown(modelPath)}, then run \`${footnote} doctor\`.`,
  ];
}

function passwordStep({ source }: Written): string[] {
  const variable = urlVariable(source);
  const url = "url" in source.location ? source.location.url : null;
  if (!variable || process.env[variable] === url) return [];
  const holder = Object.keys(process.env).find((name) => process.env[name] === url && /^\w+$/.test(name));
  const how = holder
    ? `:\n  export ${variable}="$${holder}"`
    : `. This waits for you to paste it, and does not show it:\n  read -rs ${variable} && export ${variable}`;
  return [`The URL holds a password, so it was not written down. Set ${variable} to it${how}`];
}
