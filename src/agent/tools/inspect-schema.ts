import { z } from "zod";
import { fence } from "../../core/fence.ts";
import { packCatalogue } from "../../sources/pack-catalogue.ts";
import { findTable, searchCatalogue } from "../../sources/search-catalogue.ts";
import { describeTable } from "../../sources/table-text.ts";
import { describeTables } from "../describe-tables.ts";
import { defineTool, done, refusedOverData } from "./tool.ts";

const MOST_MATCHES = 12;
const REPLY_BYTES = 7_500;

export const inspectSchema = defineTool({
  name: "inspect_schema",
  description:
    "Gives what the catalogue in the prompt leaves out: search finds tables by their words, and table gives all the " +
    "detail of one. It reads no rows.",
  input: z.strictObject({ search: z.string().max(300).optional(), table: z.string().max(300).optional() }),
  needs: "sql",
  example: { search: "refund reason" },
  async run({ search, table: name }, { catalogue }) {
    if (name) {
      const table = findTable(catalogue, name);
      if (!table.ok) return refusedOverData(table, "That table is not in the catalogue.");
      return done(fence("schema", describeTable(table.value)));
    }
    if (!search) return done(fence("schema", packCatalogue(catalogue, REPLY_BYTES).text));
    const matches = searchCatalogue(catalogue, search, MOST_MATCHES);
    if (matches.length === 0) return done("No table, column or comment matches. Try other words.");
    return done(`Best matches first.\n${fence("schema", describeTables(matches, REPLY_BYTES))}`);
  },
});
