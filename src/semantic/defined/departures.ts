import { listOf } from "../../core/text.ts";
import type { Catalogue } from "../../sources/source.ts";
import { alwaysInWords, inWords } from "../model/definitions.ts";
import type { Aggregate, SemanticModel, Table } from "../model/model.ts";
import { blocksOf } from "./blocks.ts";
import { mixedCurrencies } from "./mixed-currencies.ts";
import { DEFINED, readsIn, relationsOf } from "./relations.ts";
import { type SkippedWhere, skippedWheres, wheresOn } from "./skipped-wheres.ts";
import { summedBalances } from "./summed-balances.ts";

/** A way in which an ad-hoc statement's figures may not be those of the defined metrics. */
export interface Departure {
  /** For the reader, with no SQL. */
  readonly warning: string;
  /** How the model can mend the statement. */
  readonly advice: string;
}

const MOST_OF_A_KIND = 3;
const SEEN = "A reader sees this warning with any fact that cites this result.";

/** It goes by the statement's text and reads no data. */
export function departuresIn(model: SemanticModel, catalogue: Catalogue, sql: string): Departure[] {
  const blocks = blocksOf(model, catalogue, sql);
  const skipped = skippedWheres(model, blocks);
  const owners = [...new Set(skipped.map(({ owner }) => owner))];
  const balances = new Map(summedBalances(model, blocks).map((measure) => [measure.table, measure]));
  return [
    ...owners.slice(0, MOST_OF_A_KIND).map((owner) => lacking(owner, skipped)),
    ...[...balances.values()].slice(0, MOST_OF_A_KIND).map(overTime),
    ...mixedCurrencies(model, blocks).slice(0, MOST_OF_A_KIND).map(acrossCurrencies),
    ...cautioned(model, catalogue, sql).slice(0, MOST_OF_A_KIND),
  ];
}

/** The model's cautions on the tables that a statement reads, and on the joins between them. */
function cautioned(model: SemanticModel, catalogue: Catalogue, sql: string): Departure[] {
  const reads = readsIn(model, catalogue, sql);
  return model.cautions
    .filter(({ part }) => !("kind" in part) && ("from" in part ? reads(part.from) && reads(part.to) : reads(part)))
    .map(({ text }) => ({ warning: text, advice: `That is a caution of the semantic model. ${SEEN}` }));
}

function lacking({ name, where, whereLabel }: Table, skipped: readonly SkippedWhere[]): Departure {
  const condition = where && inWords(where);
  const rule = whereLabel ?? (condition && `only where ${condition}`);
  const reads = new Set(skipped.flatMap(({ read, owner }) => (owner.name === name ? `${DEFINED}.${read.name}` : [])));
  return {
    warning: `This query may count what the defined metrics leave out. It lacks their rule for ${name.replaceAll("_", " ")}${rule ? `: ${rule}` : ""}.`,
    advice: `It lacks the where of ${name}: ${where?.text}. Read ${listOf([...reads])} instead, unless the question is about the rows left out. ${SEEN}`,
  };
}

function overTime({ name, table }: Aggregate): Departure {
  const remedy = table.span
    ? "Keep the rows that are live on one date"
    : table.changes
      ? "Keep each entity's latest row"
      : "Keep one date in each period, or group by the date itself";
  return {
    warning: `${name} is a balance at a date, but this query may add up several dates of it, which would overstate it.`,
    advice: `${remedy}, or ask run_query for ${name}. ${SEEN}`,
  };
}

function acrossCurrencies({ name, currency }: Aggregate): Departure {
  return {
    warning: `The amounts behind ${name} each have their own currency, but this query may add up several currencies as if they were one.`,
    advice: `Group or filter by ${currency?.table.name}.${currency?.sql.text}, or ask run_query for ${name}. ${SEEN}`,
  };
}

/** For the reading of a statement: what the defined tables that it reads leave out. */
export function alwaysIn(model: SemanticModel, catalogue: Catalogue, sql: string): string[] {
  const owners = relationsOf(model, catalogue, sql).flatMap(({ defined }) => (defined ? wheresOn(model, defined) : []));
  return [...new Set(owners)].map((owner) => `${alwaysInWords(owner)}.`);
}
