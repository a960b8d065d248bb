import { DateTime } from "luxon";
import { groupBy } from "../core/group-by.ts";
import { countOf } from "../core/text.ts";
import type { Span } from "../ledger/activity.ts";
import type { Session } from "../ledger/session.ts";
import { usageIn } from "../ledger/spending.ts";
import { dollars } from "../messages/wording.ts";
import type { Person } from "../runs/place.ts";
import type { Services } from "../runs/services.ts";
import type { StoredCommand } from "../runs/stored-command.ts";

export const USUAL_DAYS = 30;

interface Usage {
  readonly questions: number;
  readonly usd: number;
}

export interface UsageReport extends Usage {
  /** The most spent first. */
  readonly people: readonly (Usage & Pick<Person, "id" | "name"> & { readonly platform: string })[];
  readonly sources: readonly (Usage & { readonly source: string | null })[];
}

/** Today and the days before it, so many in all. */
export function lastDays(days: number, services: Services<"settings" | "now">): Span {
  const today = DateTime.fromMillis(services.now(), { zone: services.settings.timeZone }).startOf("day");
  return { from: today.minus({ days: days - 1 }).toJSDate(), until: today.plus({ days: 1 }).toJSDate() };
}

export async function usageReport(
  session: Session,
  span: Span,
  only?: Parameters<typeof usageIn>[2],
): Promise<UsageReport> {
  const rows = await usageIn<StoredCommand>(session, span, only);
  const people = [...groupBy(rows, ({ asker }) => asker).values()].flatMap((own) => {
    const { command } = own.find(({ command: { asker } }) => asker.name) ?? own[0] ?? {};
    return command
      ? [{ id: command.asker.id, name: command.asker.name, platform: command.place.platform, ...sum(own) }]
      : [];
  });
  const sources = [...groupBy(rows, ({ source }) => source)].map(([source, own]) => ({ source, ...sum(own) }));
  return { ...sum(rows), people: people.toSorted(mostFirst), sources: sources.toSorted(mostFirst) };
}

/** `$0.42 of $5.00, on 3 questions`. */
export function usageInWords({ usd, questions }: Usage, cap?: number): string {
  return `${dollars(usd)}${cap === undefined ? "" : ` of ${dollars(cap)}`}, on ${countOf(questions, "question")}`;
}

function sum(rows: readonly Usage[]): Usage {
  const of = (key: keyof Usage) => rows.reduce((total, row) => total + row[key], 0);
  return { questions: of("questions"), usd: of("usd") };
}

function mostFirst(a: Usage, b: Usage): number {
  return b.usd - a.usd || b.questions - a.questions;
}
