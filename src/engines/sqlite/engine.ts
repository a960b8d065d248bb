import type { Engine } from "../engine.ts";
import { inspect } from "./inspect.ts";
import { SQLITE_LEXICON } from "./lexicon.ts";
import { SQLITE_READINGS } from "./readings.ts";
import { SQLITE_SPELLING } from "./spelling.ts";

export const SQLITE: Engine<{ readonly dialect: "sqlite"; readonly path: string }> = {
  lexicon: SQLITE_LEXICON,
  spelling: SQLITE_SPELLING,
  readings: SQLITE_READINGS,
  concurrency: 8,
  inspect: async (_sql, tokens) => inspect(tokens),
  openDriver: async ({ path }, settings) => (await import("./driver.ts")).openDriver(path, settings),
};
