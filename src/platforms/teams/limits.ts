/** Every bound of the Teams adapter. Lengths are in UTF-16 units, as Teams counts them. */
export const LIMITS = {
  // Teams' own.
  /** A whole activity as JSON, without its picture: the 80 KB that Microsoft advises, of a limit of about 100 KB. */
  activity: 40_000,
  picturePixels: 1_024,
  /** So that it is under 1 MB as base64 too. */
  pictureBytes: 700_000,
  buttonsInRow: 6,
  /** OneDrive takes a file in multiples of 320 KiB. */
  fragmentBytes: 10 * 327_680,

  // Where Teams states none, or where less reads better in a chat.
  /** For when Teams counts a picture after all. As base64, this leaves a card 12,000 characters for all else. */
  squeezedPictureBytes: 21_000,
  /** For when Teams refuses a card that is within its stated limit. */
  simpleActivity: 12_000,
  richText: 12_000,
  summary: 200,
  tableRows: 15,
  tableColumns: 8,
  tableCell: 120,
  tableText: 10_000,
  imageText: 1_000,
  progressSteps: 5,
  buttonLabel: 75,
  visibleButtonLabel: 30,
  privateReplyMessages: 5,
  /** The longest reply to a press that is shown at the card, rather than sent to the personal chat. */
  toast: 300,
  fileComment: 1_000,

  // Receiving and reading.
  requestBytes: 1_048_576,
  rosterPage: 500,
  /** A team holds at most 25,000 people. */
  rosterPages: 50,

  // Time and rates.
  callTimeoutMs: 15_000,
  /** Teams sends an activity again after 15 s. */
  lookUpTimeoutMs: 5_000,
  fragmentTimeoutMs: 120_000,
  /** Teams waits about 5 s for the answer to a press. */
  pressPatienceMs: 3_000,
  linkHours: 24,
  /** Teams allows 1,800 sends an hour in a conversation, and progress gets at most 1,200 of them. */
  progressIntervalMs: 3_000,
  progressBurst: 3,
  busyUpdatesPerMinute: 25,
} as const;
