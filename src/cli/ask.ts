import { randomUUID } from "node:crypto";
import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { isWorkflow, WORKFLOWS } from "../agent/workflows.ts";
import { loadSettings } from "../config/load-settings.ts";
import type { Log } from "../config/log.ts";
import { SetupError } from "../core/setup-error.ts";
import { listOf, messageOf } from "../core/text.ts";
import { answerMessage } from "../kinds/question/answer-message.ts";
import { footnoteWork } from "../kinds/question/work-message.ts";
import { ANSWER_PICTURE, chartsOf, drawChart, type Picture, type Pictures } from "../messages/draw-answer.ts";
import type { Part } from "../messages/message.ts";
import { progressOf } from "../messages/progress-message.ts";
import { resolveProfiles } from "../models/profiles.ts";
import { progressLines } from "../platforms/common/part-text.ts";
import { inert, renderForTerminal } from "../platforms/terminal/render.ts";
import { findProfile } from "../runs/admission/choose-profile.ts";
import { problemWith } from "../runs/admission/screen-question.ts";
import type { Place } from "../runs/place.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import { attachFile } from "./attach-files.ts";
import { logFor } from "./connect-ledger.ts";
import { interruption, withLifetime } from "./lifetime.ts";
import { startLocalAsker } from "./local-asker.ts";
import { openServices } from "./open-services.ts";
import { chooseData, type SourceOptions } from "./pick-source.ts";
import { runJson } from "./run-json.ts";

export interface AskOptions extends SourceOptions {
  readonly file?: readonly string[];
  readonly thread?: string;
  readonly as?: string;
  readonly workflow?: string;
  readonly profile?: string;
  readonly out?: string;
  readonly json?: boolean;
}

export async function ask(text: string, options: AskOptions): Promise<number> {
  const { workflow, profile, source, thread = randomUUID() } = options;
  const problem = problemWith(text.trim());
  if (problem) throw new SetupError(problem.message);
  if (workflow !== undefined && !isWorkflow(workflow)) {
    throw new SetupError(
      `There is no workflow called "${workflow}". Pass --workflow ${listOf(Object.keys(WORKFLOWS), "or")}.`,
    );
  }
  const attachments = await Promise.all((options.file ?? []).map(attachFile));
  const settings = await chooseData(loadSettings({ env: process.env, cwd: process.cwd() }), options);
  const found = profile === undefined ? null : findProfile(profile, await resolveProfiles(settings));
  if (found && !found.ok) throw new SetupError(found.message);
  const log = logFor(settings, "error");
  const out = options.out === undefined ? null : await outputFolder(options.out);

  return withLifetime(async (lifetime) => {
    const stopping = new AbortController();
    void interruption(lifetime).then(() => stopping.abort());
    const askAndWait = startLocalAsker(await openServices(settings, { log, lifetime, callsModels: true }), lifetime);
    const place: Place = { platform: "cli", workspace: "local", channel: "cli", thread, direct: false, shared: false };
    // No group can list an empty id.
    const asker = { id: options.as ?? "" };
    const stored = await askAndWait(
      { text, attachments, place, asker, source, workflow, profile },
      { signal: stopping.signal, onProgress: showProgress() },
    );

    const pictures = await saveCharts(stored, out, log);
    const chartPath = pictures[ANSWER_PICTURE]?.image ?? null;
    process.stdout.write(
      options.json ? `${JSON.stringify(runJson(stored, chartPath, pictures))}\n` : asText(stored, pictures),
    );
    return stored.state.ending?.status === "answered" ? 0 : 1;
  });
}

function showProgress(): (stored: StoredRun) => void {
  let shown = "";
  const told = new Set<string>();
  return ({ state }) => {
    const progress = progressOf(state);
    const { now, checklist = [] } = progress;
    for (const line of progressLines({
      ...progress,
      done: [],
      checklist: checklist.filter((item) => item.state !== "waiting"),
    })) {
      if (!told.has(line)) process.stderr.write(`${inert(line)}\n`);
      told.add(line);
    }
    if (now !== shown && state.events.length > 0) process.stderr.write(`${inert(now)}\n`);
    shown = now;
  };
}

async function outputFolder(path: string): Promise<string> {
  try {
    await mkdir(path, { recursive: true });
    return resolve(path);
  } catch (error) {
    throw new SetupError(`--out must be a folder that can be written to: ${messageOf(error)}`);
  }
}

async function saveCharts(stored: StoredRun, out: string | null, log: Log): Promise<Pictures> {
  const pictures: Record<string, Picture> = {};
  let folder = out;
  for (const [index, [name, charted]] of chartsOf(stored).entries()) {
    const drawing = await drawChart(charted, stored, log);
    if (!drawing) continue;
    folder ??= await mkdtemp(join(tmpdir(), "footnote-"));
    const path = join(folder, index === 0 ? "chart.png" : `chart-${index + 1}.png`);
    await writeFile(path, drawing.png);
    pictures[name] = { image: path, title: drawing.title, alt: drawing.alt };
  }
  return pictures;
}

/** A terminal has no buttons, so the options are listed, and the work is shown. */
function asText(stored: StoredRun, pictures: Pictures): string {
  const { summary, parts } = answerMessage(stored, pictures[ANSWER_PICTURE] ?? null, { pictures, showsWork: true });
  const items = stored.state.ending?.choices?.map(({ label }) => label) ?? [];
  const unfolded = parts.flatMap((part): Part[] => {
    if (part.kind === "buttons" && items.length > 0) return [{ kind: "list", title: "Options:", items }];
    if (part.kind !== "footer") return [part];
    return [...footnoteWork(stored, "all"), { kind: "footer", text: `${part.text} · ${stored.run.id}` }];
  });
  return renderForTerminal({ summary, parts: unfolded });
}
