import type { Engine } from "../engine.ts";
import { POSTGRES_LEXICON } from "./lexicon.ts";
import { POSTGRES_READINGS } from "./readings.ts";
import { POSTGRES_SPELLING } from "./spelling.ts";

export const POSTGRES: Engine<{ readonly dialect: "postgres"; readonly url: string }> = {
  lexicon: POSTGRES_LEXICON,
  spelling: POSTGRES_SPELLING,
  readings: POSTGRES_READINGS,
  concurrency: 4,
  inspect: async (sql) => (await import("./inspect.ts")).inspect(sql),
  openDriver: async ({ url }, settings) => (await import("./driver.ts")).openDriver(url, settings),
};
