import { z } from "zod";
import { sizeText } from "../billing.ts";
import type { Plan, PlanStep } from "../driver.ts";
import { isName, lex } from "../token.ts";
import { SNOWFLAKE_LEXICON } from "./lexicon.ts";
import { stored } from "./url.ts";

const OPERATION = z.object({
  id: z.number(),
  operation: z.string(),
  parentOperators: z.array(z.number()).optional(),
  objects: z.array(z.string()).optional(),
  partitionsAssigned: z.number().optional(),
  partitionsTotal: z.number().optional(),
});

export const EXPLAINED = z.object({
  GlobalStats: z.object({ bytesAssigned: z.number() }),
  Operations: z.array(z.array(OPERATION)),
});

const READS_NO_TABLE =
  /^(?:Result|Filter|JoinFilter|(?:Inner|LeftOuter|RightOuter|FullOuter|Semi|Anti)Join|Aggregate|GroupingSets|WindowFunction|Sort|SortWithLimit|Limit|UnionAll|WithClause|WithReference|ValuesClause|Flatten)$/;

/** Its cost is in MiB scanned. */
export function toPlan({ GlobalStats, Operations }: z.infer<typeof EXPLAINED>): Plan {
  const steps = Operations.flatMap((operations) => {
    const depths = new Map<number | undefined, number>();
    return operations.map((operation) => {
      const depth = (depths.get(operation.parentOperators?.[0]) ?? 0) + 1;
      depths.set(operation.id, depth);
      return { depth, ...stepOf(operation) };
    });
  });
  const text = `Query, scanning up to ${sizeText(GlobalStats.bytesAssigned)}`;
  const cost = GlobalStats.bytesAssigned / 2 ** 20;
  return { steps: [{ depth: 0, text, access: "other", table: null }, ...steps], cost, rows: null };
}

function stepOf(step: z.infer<typeof OPERATION>): Omit<PlanStep, "depth"> {
  const { operation, objects: [object = ""] = [], partitionsAssigned: read = 0, partitionsTotal: all = 0 } = step;
  if (operation !== "TableScan")
    return { text: operation, access: READS_NO_TABLE.test(operation) ? "other" : "unknown", table: null };
  const [table = object, schema] = lex(SNOWFLAKE_LEXICON, object)
    .filter(isName)
    .map(({ text }) => stored(text))
    .reverse();
  const text = `TableScan on ${object} (${read} of ${all} partitions)`;
  return { text, access: read < all ? "index" : "full-scan", table, schema };
}
