import { DateTime } from "luxon";
import { loadSettings } from "../config/load-settings.ts";
import { dollars } from "../messages/wording.ts";
import { lastDays, USUAL_DAYS, usageInWords, usageReport } from "../oversight/usage.ts";
import { tableLines } from "../platforms/terminal/render.ts";
import { connectLedger, logFor } from "./connect-ledger.ts";
import { type DayOptions, spanOf } from "./days.ts";
import { withLifetime } from "./lifetime.ts";

export function usage(options: DayOptions & { readonly json?: boolean }): Promise<number> {
  const settings = loadSettings({ env: process.env, cwd: process.cwd() });
  const zone = settings.timeZone;
  const asked = spanOf(options, zone);
  const lastInstant = asked.until ? asked.until.getTime() - 1 : Date.now();
  const usual = lastDays(USUAL_DAYS, { settings, now: () => lastInstant });
  const span = { ...usual, from: asked.from ?? usual.from };
  const [since, until] = [span.from.getTime(), lastInstant].map((ms) => DateTime.fromMillis(ms, { zone }).toISODate());

  return withLifetime(async (lifetime) => {
    const { ledger } = await connectLedger(settings, logFor(settings, "error"), lifetime);
    const report = await usageReport(ledger, span);
    const people = report.people.map(({ id, name, platform, ...used }) => ({
      names: [name ?? (id || "the operator"), id, platform],
      ...used,
    }));
    const sources = report.sources.map(({ source, ...used }) => ({ names: [source ?? "none"], ...used }));
    const lines = [
      `${since} to ${until} (${zone}): ${usageInWords(report)}.`,
      ...table(["Person", "Id", "Platform"], people),
      ...table(["Source"], sources),
      "",
      "Spend includes digests, and leaves out any model with no known price.",
    ];
    process.stdout.write(
      `${options.json ? JSON.stringify({ since, until, timeZone: zone, ...report }) : lines.join("\n")}\n`,
    );
    return 0;
  });
}

function table(labels: readonly string[], used: readonly { names: string[]; questions: number; usd: number }[]) {
  const columns = [
    ...labels.map((label) => ({ label, align: "left" as const })),
    ...["Questions", "Spent"].map((label) => ({ label, align: "right" as const })),
  ];
  const rows = used.map(({ names, questions, usd }) => [...names, questions.toLocaleString("en-US"), dollars(usd)]);
  return rows.length > 0 ? ["", ...tableLines({ columns, rows, totalRows: rows.length }, rows.length)] : [];
}
