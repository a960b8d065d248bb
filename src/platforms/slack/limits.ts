/** Every bound of the Slack adapter. Lengths are in UTF-16 units, which never count less than Slack does. */
export const LIMITS = {
  // Slack's own.
  blocks: 50,
  viewBlocks: 100,
  textObject: 3_000,
  buttonLabel: 75,
  buttonsInRow: 25,
  tableColumns: 20,
  tableText: 10_000,
  /** Slack's reference has said both 100 and 200. */
  dataTableRows: 100,
  planTasks: 50,
  /** Alt text and titles: the stricter of the limits for a file and for an image block. */
  imageText: 1_000,
  topLevelText: 4_000,
  suggestedPrompts: 4,

  // Where Slack states none, or where less reads better in a chat.
  /** Slack has been seen to refuse blocks that hold about 13,200 characters in all. */
  richText: 12_000,
  simpleText: 6_000,
  summary: 600,
  /** In the older table, which has no pages. */
  tableRows: 15,
  dataTablePage: 10,
  /** Of a table, a plan or a task. */
  title: 200,
  tableCell: 120,
  progressSteps: 5,
  /** Slack's clients cut a longer label short. */
  visibleButtonLabel: 30,
  privateReplyMessages: 5,

  // Receiving and reading.
  requestBytes: 1_048_576,
  namesInText: 10,
  historyPage: 200,
  historyPages: 10,
  remark: 2_000,

  // Time and rates.
  callTimeoutMs: 15_000,
  /** Added for a file, so that the largest has ten minutes, and a small one that hangs is soon tried again. */
  fileMsPerMib: 9_000,
  /** Leaves a second of Slack's three for the admission. */
  lookUpTimeoutMs: 2_000,
  /** The waits between tries at showing a file that Slack is still processing. */
  fileWaitsMs: [300, 700, 1_200, 1_800, 2_000],
  /** After Slack refuses its newer blocks, they are left out for this long. */
  newBlocksRestMs: 600_000,
  /** Of the 50 updates that Slack allows in a minute, progress gets one in each interval, after a short burst… */
  progressIntervalMs: 2_500,
  progressBurst: 5,
  /** …and none once this many updates of any kind were made in the last minute. */
  busyUpdatesPerMinute: 35,
} as const;
