import { excludesColumn } from "../../sources/exclude/exclusion.ts";
import { columnsOf } from "../model/expression.ts";
import { leavesOf } from "../model/formula.ts";
import type { Field, LeftOut } from "../model/model.ts";
import type { Inherited } from "../model/parse-model.ts";
import { expressionsOf } from "../model/policy-gaps.ts";

/** A model file can leave out a field that reads an excluded column. A dbt project cannot, so that is done for it. */
export function withoutExcluded(project: Inherited, patterns: readonly string[]): Inherited {
  if (patterns.length === 0) return project;
  const excludes = excludesColumn(patterns);
  const datesOf = (field: Field) =>
    (field.kind === "derived" ? leavesOf(field.formula) : field.kind === "aggregate" ? [field] : []).flatMap(
      ({ rules }) => rules?.time ?? [],
    );
  const isExcluded = (field: Field) =>
    [field, ...datesOf(field)]
      .flatMap(expressionsOf)
      .some(([{ source }, sql]) =>
        columnsOf(sql).some(
          ({ text }) => source.kind === "table" && excludes(source.schema?.text ?? null, source.name.text, text),
        ),
      );
  const dropped = new Set([...project.fields.values()].filter(isExcluded));
  // Askers see these, so a dimension is not named: its name is often the column's.
  const leftOut = [...dropped].flatMap(({ kind, name, dbt }): LeftOut | [] =>
    kind === "dimension"
      ? []
      : { kind: "metric", name, label: dbt?.label ?? null, reason: "It reads something that the settings exclude." },
  );
  return {
    ...project,
    fields: new Map([...project.fields].filter(([, field]) => !dropped.has(field))),
    dbt: { ...project.dbt, leftOut: [...project.dbt.leftOut, ...leftOut] },
  };
}
