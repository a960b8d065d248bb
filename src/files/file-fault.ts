import { shorten } from "../core/text.ts";
import type { Ambiguity } from "./conventions.ts";

/** Why a file or a sheet gives no table. Parsers call back, so it is thrown, and `importFiles` makes a value of it. */
export class FileFault extends Error {
  readonly ambiguity: Ambiguity | undefined;

  constructor(cause: string, ambiguity?: Ambiguity) {
    super(cause);
    this.ambiguity = ambiguity;
  }
}

/** A heading or a cell, inside a sentence. */
export const quoted = (text: string) => `“${shorten(text.replace(/[\s\p{Cc}]+/gu, " "), 40)}”`;
