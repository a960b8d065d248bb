import { loadSettings } from "../config/load-settings.ts";
import { readCases } from "./eval/read-cases.ts";
import { progressLine, reportText } from "./eval/report-text.ts";
import { type RunOptions, runCases } from "./eval/run-cases.ts";
import { interruption, withLifetime } from "./lifetime.ts";
import { startLocalAsker } from "./local-asker.ts";
import { logFor } from "./connect-ledger.ts";
import { openServices } from "./open-services.ts";
import { chooseData } from "./pick-source.ts";

export interface EvalOptions extends RunOptions {
  readonly json?: boolean;
}

export async function evaluate(path: string, options: EvalOptions): Promise<number> {
  const cases = await readCases(path);
  const settings = await chooseData(loadSettings({ env: process.env, cwd: process.cwd() }), options);
  const log = logFor(settings, "error");

  return withLifetime(async (lifetime) => {
    const stopping = new AbortController();
    void interruption(lifetime).then(() => stopping.abort());
    const opened = await openServices(settings, { log, lifetime, callsModels: true });
    let done = 0;
    const report = await runCases(cases, options, {
      services: opened.services,
      askAndWait: startLocalAsker(opened, lifetime),
      signal: stopping.signal,
      onScored: (scored) => process.stderr.write(progressLine(scored, ++done, cases.length)),
    });
    process.stdout.write(options.json ? `${JSON.stringify(report)}\n` : `\n${reportText(report)}`);
    return report.passed ? 0 : 1;
  });
}
