export const LIMITS = {
  noteCharacters: 500,
  notesOfSource: 40,
  /** Every question that goes to the model pays for these. */
  noteCharactersOfSource: 6_000,
  /** For each source. */
  waitingNotesOfPerson: 5,
  verifiedOfSource: 500,
  examples: 3,
  exampleCharacters: 3_000,
} as const;
