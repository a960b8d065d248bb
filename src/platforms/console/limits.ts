export const LIMITS = {
  /** Well above the longest question, so that one which is merely too long gets admission's explanation. */
  requestBytes: 64 * 1_024,
  /** 50 MB of files, in base64. */
  uploadBytes: 68 * 1_024 * 1_024,
  openPages: 32,
  threadsListed: 100,
  entriesShown: 200,
  titleLength: 120,
  progressIntervalMs: 100,
  /** Another demo on the same ledger may deliver this one's messages, and cannot wake its pages. */
  lookAgainMs: 500,
} as const;
