import { firstResultOf } from "../../support/shop.ts";

export const query = (spec: object, more = {}) => ({ name: "run_query", input: { spec, ...more } });
export const read = (sql: string, more = {}) => ({ name: "run_read_query", input: { sql, ...more } });
export const combine = (sql: string, columns?: object[]) => ({ name: "combine", input: { sql, columns } });
export const fields = (...names: (string | object)[]) => ({
  projections: names.map((field) => (typeof field === "string" ? { field } : field)),
});
export const monthOf = (field: string, alias = "Month") => ({
  field,
  alias,
  decorators: [{ type: "truncate", grain: "month" }],
});
export const GIVE_UP = [{ name: "decline", input: { reason: "not_in_data", message: "I cannot say." } }];

/** Makes the calls, then presents the last one's result with these facts. If that is refused, it gives up. */
export const answering =
  (calls: object[], ...facts: object[]) =>
  (request) => {
    const result = `r${Number(firstResultOf(request).slice(1)) + calls.length - 1}`;
    const report = { facts: (facts.length > 0 ? facts : [{ kind: "count" }]).map((fact) => ({ result, ...fact })) };
    const closing = [
      { name: "present_answer", input: { result } },
      { name: "compose_report", input: report },
    ];
    return [calls, closing][request.turn] ?? GIVE_UP;
  };
