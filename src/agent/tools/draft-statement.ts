import { fence } from "../../core/fence.ts";
import { guardStatement } from "../../sources/guard.ts";
import { unknownNames } from "../../sources/unknown-names.ts";
import { doubtsAbout, expanded } from "../ad-hoc.ts";
import { hasPolicies } from "../context.ts";
import { sqlIdentity, sqlInput, withoutComments } from "./sql-input.ts";
import { defineTool, done, refused, refusedOverData } from "./tool.ts";

const MOST_PROBLEMS = 8;

export const draftStatement = defineTool({
  name: "draft_statement",
  description:
    "Shows the reader one SELECT, which they can then choose to run. It is checked to be a read of real tables, but " +
    "the database never sees it. A later draft replaces an earlier one. Call compose_report after it, in the same turn.",
  input: sqlInput,
  needs: "sql",
  example: { sql: "SELECT o.region, sum(o.total) AS revenue\nFROM orders o\nGROUP BY o.region" },
  identity: sqlIdentity,
  async run({ sql: written }, run) {
    const { catalogue } = run;
    // A draft is there to be copied, so it must run without Footnote.
    const whole = expanded(written, run);
    if (!whole.ok) return refused(whole);
    const sql = withoutComments(catalogue.dialect, whole.value);
    const guarded = await guardStatement(catalogue.dialect, sql);
    if (!guarded.ok) return refused(guarded);
    const problems = unknownNames(catalogue, sql).slice(0, MOST_PROBLEMS);
    if (problems.length > 0) {
      const lead = "Nothing was drafted. Use the catalogue's names, or name the gap in notAnswered.";
      return refusedOverData({ code: "NAME_NOT_IN_SCHEMA", message: problems.join("\n") }, lead);
    }
    const doubts = await doubtsAbout(written, run);
    const advice = doubts.length > 0 ? [fence("notes", doubts.map((doubt) => doubt.advice).join("\n"))] : [];
    const draft = { sql, covered: hasPolicies(run), warnings: doubts.map(({ warning }) => warning) };
    return done(["Drafted. It was not run.", ...advice].join("\n"), { kind: "drafted", draft });
  },
});
