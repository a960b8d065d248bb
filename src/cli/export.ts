import { loadSettings } from "../config/load-settings.ts";
import { SetupError } from "../core/setup-error.ts";
import { countOf } from "../core/text.ts";
import { exportCases, type ExportRequest } from "../eval/export-cases.ts";
import { withLifetime } from "./lifetime.ts";
import { logFor, connectLedger } from "./connect-ledger.ts";
import { chooseData } from "./pick-source.ts";

export interface ExportOptions extends Pick<ExportRequest, "only"> {
  readonly source?: string;
  readonly private?: boolean;
}

export async function exportQuestions(options: ExportOptions): Promise<number> {
  const loaded = loadSettings({ env: process.env, cwd: process.cwd() });
  if (Object.keys(loaded.sources).length === 0) {
    throw new SetupError("No source is set up. Run this beside footnote.yml, or name that file in FOOTNOTE_CONFIG.");
  }
  const settings = await chooseData(loaded, options);
  const sources = options.source === undefined ? Object.keys(settings.sources) : [options.source];

  return withLifetime(async (lifetime) => {
    const { ledger } = await connectLedger(settings, logFor(settings, "error"), lifetime);
    const { lines, withheld } = await exportCases(ledger, {
      sources,
      only: options.only,
      withPrivate: options.private ?? false,
    });
    process.stdout.write(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    const open = lines.filter(({ todo }) => todo).length;
    const remarks = [
      `Exported ${countOf(lines.length, "question")}.`,
      ...(open > 0 ? [`The gold is missing on ${countOf(open, "line")}: see "todo" there.`] : []),
      ...(withheld > 0 ? [`Left out ${countOf(withheld, "private answer")}, which --private includes.`] : []),
    ];
    process.stderr.write(`${remarks.join(" ")}\n`);
    return 0;
  });
}
