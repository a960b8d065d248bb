import type { Engine } from "./engine.ts";
import { POSTGRES } from "../engines/postgres/engine.ts";
import type { Dialect, SourceLocation } from "./source.ts";
import { SQLITE } from "../engines/sqlite/engine.ts";

export type LocationOf<Name extends Dialect> = Extract<SourceLocation, { dialect: Name }>;

export const ENGINES: { readonly [Name in Dialect]: Engine<LocationOf<Name>> } = { postgres: POSTGRES, sqlite: SQLITE };
