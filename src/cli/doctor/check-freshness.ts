import { ALL_RIGHTS } from "../../access/rights.ts";
import type { SourceSettings } from "../../config/settings.ts";
import { epochRemedy } from "../../engines/engine.ts";
import { ENGINES } from "../../engines/engines.ts";
import { PROBE_LIMITS } from "../../runs/reading/data-ages.ts";
import { ageSentence, latestInWords } from "../../semantic/freshness/data-age.ts";
import { isWatched, probeSql, tableAge } from "../../semantic/freshness/probe.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import type { Source } from "../../sources/source.ts";
import { type Finding, findingsOn } from "./finding.ts";

const UNTIL_THEN = "Until then, answers say that they could not check, and alerts wait.";

/** Runs each table's probe as an answer would, within the same time. */
export async function checkFreshness(
  model: SemanticModel,
  source: Source,
  settings: SourceSettings,
  timeZone: string,
): Promise<Finding[]> {
  const rights = ALL_RIGHTS;
  const context = { dialect: source.dialect, rights, now: new Date(), timeZone, sourceTimeZone: settings.timeZone };
  const findings: Finding[] = [];
  for (const table of [...model.tables.values()].filter(isWatched)) {
    const about = findingsOn(`freshness of ${table.name} in ${source.name}`);
    const column = table.freshness.column.text;
    const sql = probeSql(model, table, context);
    const read = sql.ok ? await source.read(sql.value, { limits: PROBE_LIMITS, timeZone }) : sql;
    if (!read.ok) {
      const cause = read.message.split("\n")[0]?.replace(/\.$/, "");
      const slow = `The latest ${column} was not found in ${PROBE_LIMITS.timeoutMs / 1_000} s. Index it.`;
      const wrong = `The latest ${column} cannot be read: ${cause}. Name a date or timestamp column in ${model.path}.`;
      findings.push(about.failed(`${read.code === "STATEMENT_TIMEOUT" ? slow : wrong} ${UNTIL_THEN}`));
      continue;
    }
    const cell = read.value.rows[0]?.[0] ?? null;
    const age = { ...tableAge(model, table, cell, context), measured: true };
    if (cell === null) findings.push(about.warning(`No row has a ${column} up to today. Load some. ${UNTIL_THEN}`));
    else if (age.status === "unknown") {
      const engine = ENGINES[source.dialect];
      const remedy = engine.types.unenforced ? ` ${epochRemedy(engine, "column")}` : "";
      findings.push(about.failed(`${column} holds no ISO dates or timestamps. Name a column that does.${remedy}`));
    } else {
      const late = ageSentence(age, timeZone);
      findings.push(
        late
          ? about.warning(`${late} Check what loads it, or raise its delay.`)
          : about.ok(`It reaches to ${latestInWords(age)}.`),
      );
    }
  }
  return findings;
}
