import { capitalised, listOf, shorten } from "../core/text.ts";
import { shownName } from "../semantic/model/dbt-rules.ts";
import { alwaysInWords, fieldInWords, inWords } from "../semantic/model/definitions.ts";
import type { Dimension, Field, Measure, SemanticModel } from "../semantic/model/model.ts";
import { toOneRoutes } from "../semantic/model/routes.ts";
import { dimensionsIn, isDate, measuresIn } from "./lexicon/things.ts";
import { ownDate } from "./meaning/dates.ts";
import { aggregatesOf, reachOf } from "./meaning/reach.ts";
import { inSentence } from "./text/words.ts";

const MOST_NAMED = 15;
const MOST_TABLES = 12;
const LONGEST_NAME = 60;

function some(names: readonly string[], joint?: "or"): string {
  const shown = names.slice(0, MOST_NAMED).map((name) => shorten(name, LONGEST_NAME));
  return listOf(names.length > MOST_NAMED ? [...shown, `${names.length - MOST_NAMED} more`] : shown, joint);
}

const namesOf = (fields: readonly Field[]) => fields.map((field) => inSentence(shownName(field)));
const groupsIn = (model: SemanticModel) => dimensionsIn(model).filter((dimension) => !isDate(dimension));

/** What there is to say of a field besides its definition, a sentence each. `values` are those that anyone may see. */
export function detailsOf(field: Field, model: SemanticModel, values: readonly string[] = []): string[] {
  const nouns = field.synonyms.filter((synonym) => !/^to /i.test(synonym) && synonym !== shownName(field));
  return [
    ...(field.kind === "dimension" ? ofDimension(field, model, values) : ofMeasure(field, model)),
    ...(nouns.length > 0 ? [`It is also called ${some(nouns, "or")}`] : []),
  ];
}

function ofMeasure(measure: Measure, model: SemanticModel): string[] {
  const tables = aggregatesOf([measure]).map(({ table }) => table);
  const always = [...model.tables.values()].flatMap((table) =>
    tables.some((own) => toOneRoutes(model, own, table).length > 0) ? (alwaysInWords(table) ?? []) : [],
  );
  const splits = namesOf(groupsIn(model).filter((dimension) => reachOf(model, [measure], dimension) === "one"));
  const hasWords = measure.kind === "derived" || !measure.sql || inWords(measure.sql) !== null;
  const time = ownDate(model, [measure]) ? ["over time"] : [];
  const ways = [...time, ...(splits.length > 0 ? [`by ${some(splits, "or")}`] : [])];
  return [
    ...(measure.description && hasWords
      ? [`It is worked out as: ${fieldInWords({ ...measure, description: null })}`]
      : []),
    ...always,
    ...(measure.draft ? ["This definition is a draft, which nobody has confirmed"] : []),
    ...(ways.length > 0 ? [`It can be shown ${ways.join(", and ")}`] : []),
  ];
}

function ofDimension(dimension: Dimension, model: SemanticModel, values: readonly string[]): string[] {
  const measures = measuresIn(model).filter((measure) => reachOf(model, [measure], dimension) === "one");
  return [
    ...(values.length > 0 ? [`Its values are ${some(values)}`] : []),
    ...(measures.length > 0 ? [`It can split ${some(namesOf(measures))}`] : []),
  ];
}

/** A model's measures, table by table, and what they can be split by. */
export function overviewOf(model: SemanticModel): string[] {
  const tables = [...model.tables.values()].flatMap((table) => {
    const own = measuresIn(model).filter((measure) => measure.table === table);
    return own.length > 0 ? [{ name: table.name.replaceAll("_", " "), own }] : [];
  });
  const groups = namesOf(groupsIn(model));
  return [
    "Ask for any of these metrics, for a period, as a trend or as a ranking, or ask what one means",
    ...tables.slice(0, MOST_TABLES).map(({ name, own }) => `${capitalised(name)}: ${some(namesOf(own))}`),
    ...(tables.length > MOST_TABLES
      ? [`There are more on ${some(tables.slice(MOST_TABLES).map(({ name }) => name))}`]
      : []),
    ...(groups.length > 0 ? [`They can be split or filtered by ${some(groups, "or")}`] : []),
  ];
}
