import type { Engine } from "./engine.ts";
import { POSTGRES } from "./postgres/engine.ts";
import type { Dialect, SourceLocation } from "../sources/source.ts";
import { SQLITE } from "./sqlite/engine.ts";

export type LocationOf<Name extends Dialect> = Extract<SourceLocation, { dialect: Name }>;

export const ENGINES: { readonly [Name in Dialect]: Engine<LocationOf<Name>> } = { postgres: POSTGRES, sqlite: SQLITE };
