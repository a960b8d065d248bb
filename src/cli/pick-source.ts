import { basename, extname } from "node:path";
import { secretsIn, sourceFromUrl } from "../config/source-url.ts";
import type { Settings, SourceSettings } from "../config/settings.ts";
import { SetupError } from "../core/setup-error.ts";
import { listOf } from "../core/text.ts";

export interface SourceOptions {
  readonly source?: string;
  readonly db?: string;
}

/** The settings as `--source` or `--db` narrow them. With no settings at all, the source is the sample shop. */
export async function chooseData(settings: Settings, options: SourceOptions): Promise<Settings> {
  if (options.db !== undefined && !settings.model.id) {
    return (await import("./with-draft.ts")).withDraft(withChosenSource(settings, options));
  }
  if (options.db !== undefined || settings.file !== null) return withChosenSource(settings, options);
  const { ensureSampleShop } = await import("../sample/ensure-shop.ts");
  const shop = await ensureSampleShop({ home: settings.home, now: new Date(), timeZone: settings.timeZone });
  return withChosenSource({ ...settings, sources: { [shop.name]: shop } }, options);
}

function withChosenSource(settings: Settings, { source, db }: SourceOptions): Settings {
  if (db !== undefined) {
    const adHoc = sourceFromUrl("database", db, process.cwd());
    const name = nameOf(adHoc) || adHoc.name;
    return {
      ...settings,
      secrets: [...settings.secrets, ...secretsIn(adHoc.location)],
      sources: { [name]: { ...adHoc, name, adHoc: true } },
    };
  }
  const names = Object.keys(settings.sources);
  if (names.length === 0)
    throw new SetupError("No source is set up. Pass --db URL, or add one under sources in footnote.yml.");
  if (source !== undefined && !names.includes(source)) {
    throw new SetupError(`There is no source called "${source}". Pass --source ${listOf(names, "or")}.`);
  }
  return settings;
}

function nameOf({ location }: SourceSettings): string {
  const path = "path" in location ? location.path : (URL.parse(location.url)?.pathname ?? "");
  return basename(path, extname(path)).replace(/[^\p{L}\p{N}_-]+/gu, "_");
}
