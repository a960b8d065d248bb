import { anyOf, type Origin, READ } from "./origin.ts";

/** The name of a run of columns that only the catalogue could list. */
export const UNLISTED = "*";

export interface Output {
  readonly name: string;
  readonly origin: Origin;
}

/** What a table, a subquery or a table function offers. */
export interface Relation {
  readonly outputs: readonly Output[];
  /** Its rows come from a table, so counting them reads the data. */
  readonly overData: boolean;
}

export const TABLE: Relation = { outputs: [{ name: UNLISTED, origin: READ }], overData: true };

export function renamed(relation: Relation, names: readonly string[]): Relation {
  if (names.length === 0) return relation;
  const { outputs } = relation;
  const origins = spread(outputs, Math.max(names.length, outputs.length), []);
  return {
    ...relation,
    outputs: origins.map((origin, at) => ({ name: names[at] ?? outputs[at]?.name ?? "", origin })),
  };
}

export function unionOf(branches: readonly Relation[]): Relation {
  const listed = branches.find(({ outputs }) => outputs.every((output) => output.name !== UNLISTED));
  const first = branches[0]?.outputs ?? [];
  const overData = branches.some((branch) => branch.overData);
  if (listed !== branches[0]) {
    const origin = anyOf(branches.flatMap(({ outputs }) => outputs.map((output) => output.origin)));
    return { outputs: [{ name: UNLISTED, origin }], overData };
  }
  const columns = branches.map(({ outputs }) => spread(outputs, first.length, []));
  const outputs = first.map(({ name }, at) => ({ name, origin: anyOf(columns.flatMap((each) => each[at] ?? [])) }));
  return { outputs, overData };
}

/** One origin for each of `width` columns: by position outside the unlisted runs, and by name between them. */
export function spread(outputs: readonly Output[], width: number, names: readonly string[]): Origin[] {
  const runs = outputs.filter((output) => output.name === UNLISTED);
  const first = outputs.findIndex((output) => output.name === UNLISTED);
  const trailing = outputs.length - 1 - outputs.findLastIndex((output) => output.name === UNLISTED);
  const unlisted = anyOf(runs.map((run) => run.origin));
  return Array.from({ length: width }, (_, at) => {
    if (first < 0 || at < first) return outputs[at]?.origin ?? unlisted;
    if (width - at <= trailing) return outputs.at(at - width)?.origin ?? unlisted;
    const between = outputs.slice(first, outputs.length - trailing);
    const named = between.filter((output) => output.name === names[at]?.toLowerCase());
    if (named.length > 0) return anyOf(named.map((output) => output.origin));
    return anyOf([unlisted, ...between.filter((output) => output.name === "").map((output) => output.origin)]);
  });
}
