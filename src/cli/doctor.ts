import { variablesOf } from "../config/environment.ts";
import { loadSettings } from "../config/load-settings.ts";
import { createLog } from "../config/log.ts";
import { createScrubber } from "../core/secrets.ts";
import type { Settings } from "../config/settings.ts";
import { SetupError } from "../core/setup-error.ts";
import { countOf } from "../core/text.ts";
import { inert } from "../platforms/terminal/render.ts";
import { checkChannel, clearChannel } from "./doctor/check-channel.ts";
import { checkDataTeam } from "./doctor/check-data-team.ts";
import { checkStores } from "./doctor/check-stores.ts";
import { checkLanguageModel } from "./doctor/check-language-model.ts";
import { checkProxy } from "./doctor/check-proxy.ts";
import { checkSlack } from "./doctor/check-slack.ts";
import { checkSource } from "./doctor/check-source.ts";
import { checkTeams } from "./doctor/check-teams.ts";
import { checkTools } from "./doctor/check-tools.ts";
import { checkUserGroups } from "./doctor/check-user-groups.ts";
import { checkTracing } from "./doctor/check-tracing.ts";
import { type Finding, findingsOn, orFailure } from "./doctor/finding.ts";

const MARKS: Record<Finding["status"], string> = { ok: "ok", warning: "warn", failed: "FAIL", skipped: "skip" };
const INDENT = " ".repeat(6);

interface Options {
  readonly json?: boolean;
  readonly channel?: string;
  readonly removeSample?: boolean;
}

export async function doctor({ json, ...sample }: Options): Promise<number> {
  if (sample.removeSample && sample.channel === undefined)
    throw new SetupError("--remove-sample needs --channel, with the id of the channel that the sample is in.");
  const settings = readSettings();
  const findings: Finding[] = [];
  const scrub = createScrubber(settings instanceof SetupError ? [] : settings.secrets);

  // The checks run side by side, and each is printed as soon as those before it have been.
  for (const pending of startChecks(settings, sample)) {
    const found = (await pending).map((finding) => ({ ...finding, message: scrub(finding.message) }));
    findings.push(...found);
    if (!json) process.stdout.write(found.map(lineOf).join(""));
  }
  const ok = findings.every(({ status }) => status !== "failed");
  process.stdout.write(json ? `${JSON.stringify({ ok, checks: findings })}\n` : `\n${summaryOf(findings)}\n`);
  if (settings instanceof SetupError) return 2;
  return ok ? 0 : 1;
}

/** Every check that posts nothing and calls no model, with secrets taken out of what it found. */
export async function checkAll(settings: Settings): Promise<Finding[]> {
  const scrub = createScrubber(settings.secrets);
  const findings = (await Promise.all(startChecks(settings, { free: true }))).flat();
  return findings.map((finding) => ({ ...finding, message: scrub(finding.message) }));
}

function readSettings(): Settings | SetupError {
  try {
    return loadSettings({ env: process.env, cwd: process.cwd() });
  } catch (error) {
    if (error instanceof SetupError) return error;
    throw error;
  }
}

function startChecks(
  settings: Settings | SetupError,
  { channel, removeSample, free }: Options & { readonly free?: boolean },
): Promise<Finding[]>[] {
  const about = findingsOn("settings");
  if (settings instanceof SetupError) {
    return [Promise.resolve([about.failed(`Nothing else can be checked until this is mended.\n${settings.message}`)])];
  }
  const log = createLog({ level: settings.logLevel ?? "silent", secrets: settings.secrets });
  if (channel !== undefined && removeSample) return [orFailure("sample", () => clearChannel(channel, settings, log))];
  const configToken = variablesOf(process.env).get("SLACK_CONFIG_TOKEN");
  const sources = Object.values(settings.sources);
  const read = about.ok(
    settings.file ? `Read ${settings.file}.` : "There is no footnote.yml here, so the defaults apply.",
  );
  const noSource = findingsOn("sources").warning("None is set up. Run `footnote init --db URL` to add your database.");
  return [
    Promise.resolve([read]),
    orFailure("proxy", checkProxy),
    checkStores(settings, log),
    ...(sources.length === 0 ? [Promise.resolve([noSource])] : []),
    ...sources.map((source) => orFailure(`source ${source.name}`, () => checkSource(source, settings))),
    orFailure("model", () => checkLanguageModel(settings, { free })),
    orFailure("slack", () => checkSlack(settings, log)),
    orFailure("slack user groups", () => checkUserGroups(settings, log)),
    orFailure("teams", () => checkTeams(settings.teams)),
    orFailure("data team", () => checkDataTeam(settings, log)),
    orFailure("tools", () => checkTools(settings)),
    orFailure("tracing", () => checkTracing(settings)),
    ...(channel === undefined ? [] : [orFailure("sample", () => checkChannel(channel, settings, configToken, log))]),
  ];
}

function lineOf({ status, name, message }: Finding): string {
  return `${MARKS[status].padEnd(INDENT.length)}${name}: ${inert(message).replaceAll(/\n(?=.)/g, `\n${INDENT}`)}\n`;
}

function summaryOf(findings: readonly Finding[]): string {
  const count = (wanted: Finding["status"]) => findings.filter(({ status }) => status === wanted).length;
  const warnings = count("warning") > 0 ? `, with ${countOf(count("warning"), "warning")}` : "";
  return `${count("failed") > 0 ? `${countOf(count("failed"), "check")} failed` : "Nothing failed"}${warnings}.`;
}
