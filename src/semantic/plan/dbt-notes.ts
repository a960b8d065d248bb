import { shownName, shownNameIn } from "../model/dbt-rules.ts";
import { lengthInWords } from "../model/lengths.ts";
import type { SemanticModel } from "../model/model.ts";
import { namedRoutes } from "../model/routes.ts";
import { attributesIn } from "./conditions.ts";
import { relationOf } from "./contents.ts";
import { grainAsked } from "./dbt-timing.ts";
import type { Aggregation, Relation, Scan } from "./plan.ts";
import { daysAsked, ownDimension } from "./timing.ts";
import type { Planning } from "./planning.ts";

/** Where dbt's meaning may surprise, and how a question that MetricFlow would refuse was read. */
export function dbtNotes(aggregation: Aggregation, { model, calendar, addsPeriods }: Planning): string[] {
  return aggregation.scans.flatMap((scan) => {
    const { dbt, aggregates } = scan;
    const [measure] = aggregates;
    if (!dbt || !measure) return [];
    const [name, { balance }] = [shownNameIn(model, measure.name), measure];
    const grain = grainAsked(scan, aggregation.groups);
    const { to } = daysAsked(scan, aggregation.filter);
    const notes = [...routeNotes(model, scan, aggregation), ...partitionNotes(scan)];
    if (balance?.accumulation && grain === null && !addsPeriods) {
      const day = to && to <= calendar.now ? "the last of the dates asked for" : "today";
      notes.push(`${name} accumulates, and is taken as of ${day}.`);
    }
    if (balance?.accumulation && grain !== null && grain !== "day") {
      const day = {
        opening: "its value on the first day",
        closing: "its value on the last day",
        average: "its mean over the days",
      };
      notes.push(
        `As dbt defines it, ${name} for a ${grain} is ${day[balance.takes]}${dbt.dates === "each" && !measure.rules?.listsEveryPeriod ? " with a value" : ""}.`,
      );
    }
    if (grain === null && !addsPeriods && !balance?.accumulation && measure.rules?.offsets.length)
      notes.push(`${name} is offset, so it is taken over the dates asked for, moved back.`);
    const byMonths = dbt.offsets.find(({ length }) => length?.unit === "month")?.length;
    if (byMonths && !balance) {
      notes.push(
        `As in dbt, each day takes ${name} of the same day ${lengthInWords(byMonths)} earlier, so the last days of a month can count twice or not at all.`,
      );
    }
    const within = dbt.conversion?.within;
    if (within && (!to || to.plus({ [within.unit]: within.count }) > calendar.now))
      notes.push(`${name} can still rise for the last ${lengthInWords(within)}.`);
    return notes;
  });
}

function partitionNotes({ joined }: Scan): string[] {
  return joined
    .filter(({ via }) => via?.step.join.lacksPartition)
    .map(
      ({ table }) =>
        `As in dbt, this joins to every partition of ${table.name}. If those are snapshots, rows count once for each.`,
    );
}

const tablesTo = ({ via, table }: Relation): string[] => (via ? [...tablesTo(via.from), table.name] : []);

function routeNotes(model: SemanticModel, scan: Scan, { groups, filter }: Aggregation): string[] {
  const { table } = scan.root;
  return [...groups, ...attributesIn(filter)]
    .map(({ dimension }) => ownDimension(scan, dimension))
    .filter((dimension) => dimension.entities && namedRoutes(model, table, dimension).length === 0)
    .flatMap((dimension) => {
      const tables = tablesTo(relationOf(scan, dimension));
      if (tables.length < 2) return [];
      return `dbt does not tie ${table.name} to ${shownName(dimension)} directly, so it is read through ${tables.join(" → ")}.`;
    });
}
