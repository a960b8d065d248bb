import { leftOutInWords } from "../model/dbt-rules.ts";
import type { SemanticModel } from "../model/model.ts";

const spelled = (text: string) =>
  ` ${
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join(" ") ?? "?"
  } `;

/** Why a question cannot be answered, if it names something that is left out, other than within a field's own name. */
export function leftOutIn({ dbt, fields }: SemanticModel, question: string): string | null {
  const asked = spelled(question);
  const saidOf = (names: readonly (string | null)[]) =>
    names.flatMap((name) => (name ? spelled(name) : [])).filter((name) => asked.includes(name));
  const found = dbt?.leftOut.find(({ name, label }) =>
    saidOf([name, label]).some(
      (said) =>
        ![...fields.values()].some((field) =>
          saidOf([field.name, ...field.synonyms]).some((own) => own !== said && own.includes(said)),
        ),
    ),
  );
  return found ? leftOutInWords(found) : null;
}
