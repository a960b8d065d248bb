import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { formatIn } from "../../src/core/column-traits.ts";
import { formatCell } from "../../src/core/format-value.ts";
import { conditionSchema } from "../../src/semantic/spec/query-spec.ts";
import { ADMIN, DIALECTS, type Engine, engineWith, modelOf } from "./support/engines.ts";

const page = readFileSync(new URL("../../docs/semantic-layer.md", import.meta.url), "utf8");
/** The last block before a place in the page that is of this language and starts so. */
const block = (language: string, start: string, end: number) =>
  [...page.slice(0, end).matchAll(new RegExp(`\`\`\`${language}\\n(${start}[^\`]*)`, "g"))].at(-1)?.[1] ?? "";
const examples = [...page.matchAll(/```json\n([^`]+)```\n\n((?:\|.*\n)+)/g)].map(
  ({ 1: spec = "", 2: table = "", index }) => ({
    model: block("yaml", "tables:", index),
    script: block("sql", "CREATE", index),
    spec: JSON.parse(spec),
    table: table
      .trim()
      .split("\n")
      .toSpliced(1, 1)
      .map((line) => line.slice(2, -2).split(" | ")),
  }),
);

it("shows a result for every spec, and names every predicate", () => {
  expect(examples).toHaveLength(page.split("```json").length - 1);
  expect(conditionSchema.shape.predicate.options.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

describe.each(DIALECTS)("the reference page on %s", (dialect) => {
  let engine: Engine;
  beforeAll(
    async () =>
      void (engine = await engineWith(
        dialect,
        [...new Set(examples.map(({ script }) => script))].join("\n").replace(/;\s*$/, ""),
      )),
  );
  afterAll(() => engine.close());

  it.each(examples)("shows the true result of example %#", async ({ model, spec, table }) => {
    const { result } = await engine.ask(modelOf(model), spec, { rights: ADMIN });
    const rows = result.rows.map((row) =>
      row.map((cell, at) => formatCell(cell, result.types[at] ?? "string", formatIn(result, at, row))),
    );
    expect([result.columns, ...rows]).toEqual(table);
  });
});
