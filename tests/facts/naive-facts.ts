// What a fact must say, worked out from its definition and with none of the code under test. Amounts are in cents.

export interface Sale {
  region: string;
  month: string;
  revenue: number | null;
  target: number;
}

export interface Asked {
  kind: string;
  where?: Partial<Pick<Sale, "region" | "month">>;
  row?: { region: string };
  from?: { month: string };
  to?: { month: string };
  against?: { column: "target" };
  by?: "region" | "month";
  end?: "highest" | "lowest";
  top?: number;
  as?: string;
  test?: ">" | "<";
  than?: number;
}

/** In the order in which a sentence gives them. Each figure is in whole units, or in percent. */
export interface Expected {
  regions: string[];
  figures: number[];
  /** Left out where the fact names a span of months. */
  months?: string[];
  words: ("up" | "down" | "highest" | "lowest" | "more" | "less")[];
}

const units = (cents: number) => cents / 100;
const sum = (sales: Sale[]) => sales.reduce((total, { revenue }) => total + (revenue ?? 0), 0);
const known = (sales: Sale[]) => sales.filter((sale): sale is Sale & { revenue: number } => sale.revenue !== null);

/** Null where it must be refused. `sales` has one row for each region and month. */
export function naive(fact: Asked, sales: Sale[]): Expected | null {
  const { region, month } = fact.where ?? {};
  const rows = sales.filter((sale) => (!region || sale.region === region) && (!month || sale.month === month));
  const amounts = known(rows);
  const [regions, months] = [region ? [region] : [], month ? [month] : []];
  const at = (when?: { month: string }, among = rows) =>
    among.find((sale) => sale.month === when?.month)?.revenue ?? null;
  const [only] = amounts;

  switch (`${fact.kind} ${fact.as ?? (fact.row ? "row" : fact.from ? "over time" : "")}`.trim()) {
    case "value":
      return rows.length === 1 ? { regions, months, figures: only ? [units(only.revenue)] : [], words: [] } : null;
    case "total":
      return only ? { regions, figures: [units(sum(rows))], words: [] } : null;
    case "average":
      if (rows.length === 1) return naive({ ...fact, kind: "value" }, sales);
      return only ? { regions, figures: [units(sum(rows)) / amounts.length, amounts.length], words: [] } : null;
    case "share row": {
      const part = amounts.find((sale) => sale.region === fact.row?.region);
      const isMixed = amounts.some(({ revenue }) => revenue < 0) && amounts.some(({ revenue }) => revenue > 0);
      if (!part || isMixed || sum(rows) === 0) return null;
      const figures = [(100 * part.revenue) / sum(rows), units(part.revenue), units(sum(rows))];
      return { regions: [part.region], months, figures, words: [] };
    }
    case "change over time": {
      const [from, to] = [at(fact.from), at(fact.to)];
      if (from === null || to === null || fact.from.month >= fact.to.month) return null;
      const common = { regions, months: [fact.from.month, fact.to.month] };
      if (from === to) return { ...common, figures: [units(from), units(to)], words: [] };
      if (from <= 0 || to < 0) return { ...common, figures: [units(from), units(to), units(to - from)], words: [] };
      return {
        ...common,
        figures: [(100 * Math.abs(to - from)) / from, units(from), units(to)],
        words: [to > from ? "up" : "down"],
      };
    }
    case "compare difference": {
      if (!only) return null;
      const { revenue, target } = only;
      const gap = Math.abs(revenue - target);
      const between = gap === 0 ? [] : [units(gap), ...(target > 0 && revenue >= 0 ? [(100 * gap) / target] : [])];
      const words: Expected["words"] = gap === 0 ? [] : [revenue > target ? "more" : "less"];
      return { regions, months, figures: [units(revenue), ...between, units(target)], words };
    }
    case "compare percent": {
      const ratio = only ? only.revenue / only.target : Number.NaN;
      if (!Number.isFinite(ratio) || ratio < 0) return null;
      return { regions, months, figures: [units(only.revenue), 100 * ratio, units(only.target)], words: [] };
    }
    case "series range": {
      if (!only) return null;
      const values = amounts.map(({ revenue }) => revenue);
      return { regions, figures: [Math.min(...values), Math.max(...values)].map(units), words: [] };
    }
    case "series streak":
      return streak(amounts, fact, sales);
    case "count over time": {
      const moves = [...new Set(sales.map((sale) => sale.region))].flatMap((each) => {
        const own = sales.filter((sale) => sale.region === each);
        const [from, to] = [at(fact.from, own), at(fact.to, own)];
        return from === null || to === null ? [] : { region: each, passes: fact.test === ">" ? to > from : to < from };
      });
      if (moves.length === 0 || fact.from.month > fact.to.month) return null;
      const passing = moves.filter(({ passes }) => passes).map((move) => move.region);
      const words: Expected["words"] = [fact.test === ">" ? "up" : "down"];
      return {
        regions: passing,
        months: [fact.from.month, fact.to.month],
        figures: [passing.length, moves.length],
        words,
      };
    }
    default:
      return rank(fact, rows, months);
  }
}

function streak(line: (Sale & { revenue: number })[], fact: Asked, sales: Sale[]): Expected | null {
  const [before, last] = line.slice(-2);
  if (!last) return null;
  const sign = Math.sign(last.revenue - before.revenue);
  const number = ({ month }: Sale) => Number(month.slice(5));
  let start = line.length - 1;
  while (
    start > 0 &&
    number(line[start]) - number(line[start - 1]) === 1 &&
    Math.sign(line[start].revenue - line[start - 1].revenue) === sign
  )
    start--;
  const steps = line.length - 1 - start;
  if (steps < 2 || sign === 0) return naive({ kind: "change", where: fact.where, from: before, to: last }, sales);
  const figures = [steps, units(line[start].revenue), units(last.revenue)];
  return {
    regions: [last.region],
    months: [line[start].month, last.month],
    figures,
    words: [sign > 0 ? "up" : "down"],
  };
}

function rank({ end, top = 1, row, by }: Asked, rows: Sale[], months: string[]): Expected | null {
  const regions = [...new Set(rows.map(({ region }) => region))];
  const totals = regions.flatMap((region) => {
    const own = known(rows.filter((sale) => sale.region === region));
    return own.length > 0 ? { region, value: sum(own) } : [];
  });
  if (totals.length === 0) return null;
  const sign = end === "highest" ? -1 : 1;
  const order = totals.toSorted((a, b) => sign * (a.value - b.value));
  const place = (value: number) => order.filter((other) => sign * other.value < sign * value).length + 1;
  const common = { ...(!by && { months }), words: [end] };
  if (row) {
    const own = order.find(({ region }) => region === row.region);
    return own
      ? { ...common, regions: [own.region], figures: [place(own.value), order.length, units(own.value)] }
      : null;
  }
  const leaders = order.filter(({ value }) => place(value) === 1);
  const named = order.filter(({ value }) => place(value) > 1 && place(value) <= top);
  const bottom = order.filter(({ value }) => value === order.at(-1).value);
  const last = named.length > 0 && bottom.length === 1 && !named.includes(bottom[0]) ? bottom : [];
  const whole = totals.reduce((total, { value }) => total + value, 0);
  const hasShare =
    end === "highest" &&
    leaders.length === 1 &&
    order.length > 1 &&
    whole > 0 &&
    totals.every(({ value }) => value >= 0);
  const { value } = order[0];
  return {
    ...common,
    regions: [...leaders, ...named, ...last].map(({ region }) => region),
    figures: [
      units(value),
      ...(hasShare ? [(100 * value) / whole, units(whole)] : []),
      ...[...named, ...last].map((each) => units(each.value)),
    ],
  };
}
