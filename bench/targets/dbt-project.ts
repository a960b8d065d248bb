import {
  category,
  dataTest,
  entity,
  node,
  relationship,
  semanticModel,
  simple,
  time,
} from "../../tests/semantic/dbt/project.ts";

const COLUMNS = 20;

const range = (count: number) => Array.from({ length: count }, (_, at) => at);

/** Each model joins to the one whose number is a tenth of its own. */
export function projectOf(models: number, semantic: number) {
  const columns = Object.fromEntries(
    range(COLUMNS).map((at) => [`c${at}`, { name: `c${at}`, description: `What column ${at} holds, in a sentence.` }]),
  );
  const parentOf = (at: number) => Math.floor(at / 10);
  return {
    nodes: range(models).flatMap((at) => [
      node(`m${at}`, {
        columns,
        description: `Model ${at}.`,
        raw_code: "select 1\n".repeat(400),
        depends_on: { nodes: [`model.p.m${parentOf(at)}`] },
      }),
      dataTest(`m${at}`, "unique", "c0"),
      dataTest(`m${at}`, "not_null", "c0"),
      relationship(`m${at}`, "c1", `m${parentOf(at)}`, "c0"),
    ]),
    models: range(semantic).map((at) =>
      semanticModel(`m${at}`, {
        entities: [entity(`e${at}`, "primary", "c0"), ...(at > 0 ? [entity(`e${parentOf(at)}`, "foreign", "c1")] : [])],
        dimensions: [time("day"), ...range(8).map((each) => category(`c${each + 2}`))],
        measures: [{ name: `total${at}`, agg: "sum", expr: "c19" }],
      }),
    ),
    metrics: range(semantic).flatMap((at) => [
      simple(`total${at}`, `total${at}`),
      simple(`part${at}`, `total${at}`, `{{ Dimension('e${parentOf(at)}__c2') }} = 'x'`),
    ]),
  };
}
