import { countOf, shorten } from "../../core/text.ts";
import { ENGINES } from "../../engines/engines.ts";
import { type KnownAnswer, knownAnswers } from "../../semantic/known-answers/known-answers.ts";
import { AGENT_READ_LIMITS, type Source } from "../../sources/source.ts";
import { type Finding, findingsOn } from "./finding.ts";

/** Long enough for a warehouse to wake. */
const LIMITS = { ...AGENT_READ_LIMITS, timeoutMs: 60_000 };
const MOST_SHOWN = 5;

/** Whether this server computes what Footnote expects of its kind. No table is read. */
export async function checkKnownAnswers(source: Source): Promise<Finding> {
  const about = findingsOn(`engine of ${source.name}`);
  const trials = knownAnswers(source.dialect);
  async function faultIn({ what, sql, timeZone, wrongIn }: KnownAnswer): Promise<string[]> {
    const read = await source.read(sql, { limits: LIMITS, timeZone });
    const fault = read.ok ? wrongIn(read.value) : `it failed: ${shorten(read.message, 200)}`;
    return fault === null ? [] : [`${what}: ${fault}`];
  }
  const faults = (await Promise.all(trials.map(faultIn))).flat();
  const all = countOf(trials.length, "statement");
  if (faults.length === 0) return about.ok(`${all} over literal rows gave the known answers.`);
  return about.failed(
    [
      `${faults.length} of ${all} over literal rows did not give the known answer, so figures of these kinds cannot be trusted.`,
      ...faults.slice(0, MOST_SHOWN),
      ...(faults.length > MOST_SHOWN ? [`And ${faults.length - MOST_SHOWN} more.`] : []),
      `Report this to Footnote's maintainers, with the server's version. It was taken for ${ENGINES[source.dialect].name}.`,
    ].join("\n"),
  );
}
