import type { Source } from "../../facts/sql/select.ts";
import { ALL_RIGHTS } from "../../access/rights.ts";
import { columnsOf } from "../model/expression.ts";
import type { SemanticModel, Table } from "../model/model.ts";
import { nameKey } from "../model/sql-name.ts";
import type { Restriction } from "../plan/plan.ts";
import { restrictionsOf } from "../plan/policies.ts";
import { type Block, choicesIn, conditionsIn, groupsIn, handedOn, referencesIn, type TableRead } from "./blocks.ts";
import { hasColumns } from "./relations.ts";

export interface SkippedWhere {
  /** The model's entry for the table that was read. */
  readonly read: Table;
  /** The one whose `where` it lacks: itself, or one that it joins to. */
  readonly owner: Table;
}

/** The tables whose `where` applies to a table's rows. Of a physical table, only those that it has the columns for. */
export function wheresOn(model: SemanticModel, table: Table, physical: TableRead["physical"] = null): Table[] {
  const owners = (own: Table, restriction: Restriction): Table[] => {
    if (restriction.kind === "where") return [own];
    return restriction.kind === "parent-kept"
      ? restriction.inner.flatMap((each) => owners(restriction.join.to, each))
      : [];
  };
  const needs = (restriction: Restriction) =>
    restriction.kind === "parent-kept" ? restriction.join.columns.map(({ from }) => from) : columnsOf(table.where);
  const restrictions = restrictionsOf({ model, rights: ALL_RIGHTS }, table, null);
  return [
    ...new Set(
      restrictions.flatMap((each) => (!physical || hasColumns(physical, needs(each)) ? owners(table, each) : [])),
    ),
  ];
}

/**
 * The `where`s that a statement gave no thought to. One that tests or groups by each of a `where`'s columns is taken to
 * mean what it says: `status = 'paid'` needs no `status <> 'void'`.
 */
export function skippedWheres(model: SemanticModel, blocks: readonly Block[]): SkippedWhere[] {
  const links = new Set([
    "*",
    ...model.joins.flatMap(({ columns }) => columns.flatMap(({ from, to }) => [from, to])).map(nameKey),
    ...[...model.tables.values()].flatMap(({ where }) => columnsOf(where)).map(nameKey),
  ]);
  return blocks.flatMap((block) =>
    block.reads.flatMap((read) => {
      if (!read.physical || read.roles.length === 0) return [];
      const around = surroundings(block, links);
      const byRole = read.roles.map((role) =>
        wheresOn(model, role, read.physical)
          .filter((owner) => !isApplied(model, owner, read, around))
          .map((owner) => ({ read: role, owner })),
      );
      return byRole.reduce((fewest, skipped) => (skipped.length < fewest.length ? skipped : fewest));
    }),
  );
}

interface Neighbour {
  readonly block: Block;
  /** A row must have a match in it to be kept. */
  readonly isRequired: boolean;
}

/** The blocks whose rows can be matched with this one's. One that hands on only totals can be filtered by no other. */
function surroundings(start: Block, links: ReadonlySet<string>): Neighbour[] {
  const isLinked = ({ select, source }: Block) =>
    [...handedOn(select), ...(source ? [] : referencesIn(select.where))].some(({ name }) => links.has(name));
  const within = (block: Block, isRequired: boolean, from?: Block): Neighbour[] => [
    { block, isRequired },
    ...block.children.flatMap((child) => {
      // The branches of a UNION filter nothing of each other.
      const isSibling = from && (child === from || (from.source !== null && child.source === from.source));
      if (isSibling || !isLinked(child) || (child.source && !filters(block, child.source))) return [];
      return within(child, isRequired && !child.isAside);
    }),
  ];
  const found = within(start, true);
  for (let block = start; block.parent && isLinked(block); block = block.parent)
    found.push(...within(block.parent, true, block));
  return found;
}

/** A LEFT JOIN keeps every row, unless WHERE then looks at what it found. */
function filters({ select }: Block, { isOptional, alias }: Source): boolean {
  return !isOptional || referencesIn(select.where).some(({ qualifier }) => qualifier === null || qualifier === alias);
}

function isApplied(model: SemanticModel, owner: Table, own: TableRead, around: readonly Neighbour[]): boolean {
  const isCarried = around.some(
    ({ block, isRequired }) =>
      isRequired &&
      block.reads.some(
        ({ source, physical, roles }) =>
          !physical && !source.isOptional && roles.some((role) => wheresOn(model, role).includes(owner)),
      ),
  );
  const holders = around.flatMap(({ block }) => block.reads).filter(({ roles }) => roles.includes(owner));
  const tested = new Set(around.flatMap(({ block }) => testedIn(block, holders, own)));
  return isCarried || (holders.length > 0 && columnsOf(owner.where).every((column) => tested.has(nameKey(column))));
}

/** The columns of these tables by which a block chooses or splits rows, or that it shows the reader. */
function testedIn({ select, parent }: Block, holders: readonly TableRead[], own: TableRead): string[] {
  const candidates = select.sources.filter((source) => source.select ?? holders.some((read) => read.source === source));
  const idle = select.sources.filter((source) => source.isOptional && source !== own.source).map(({ on }) => on);
  const expressions = [
    ...conditionsIn(select).filter((condition) => !idle.includes(condition)),
    ...groupsIn(select),
    ...select.items.flatMap(({ expression }) => choicesIn(expression)),
  ];
  return [...expressions.flatMap(referencesIn), ...(parent ? [] : handedOn(select))]
    .filter(({ qualifier }) => candidates.some(({ alias }) => qualifier === null || alias === qualifier))
    .map(({ name }) => name);
}
