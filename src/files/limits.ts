import { countOf } from "../core/text.ts";

const MB = 1024 * 1024;

export const MOST_FILE_BYTES = 50 * MB;
export const MOST_UNZIPPED_BYTES = 300 * MB;
/** As many as a sheet of Excel holds. */
export const MOST_ROWS = 1_048_576;
export const MOST_COLUMNS = 1_000;
export const MOST_SHEETS = 50;
export const MOST_FILES_IN_A_MESSAGE = 10;
export const MOST_FILES_IN_A_FOLDER = 100;
export const MOST_READING_MS = 120_000;
export const MOST_READING_BYTES = 2048 * MB;

const REMEDY = "Keep only the rows and columns that you need, or load it into a database.";

export const TOO_LARGE = `It is larger than the limit of ${MOST_FILE_BYTES / MB} MB. ${REMEDY}`;
export const TOO_LARGE_UNZIPPED = `Unzipped, it is larger than the limit of ${MOST_UNZIPPED_BYTES / MB} MB. ${REMEDY}`;
export const TOO_LONG = `It has more than the limit of ${countOf(MOST_ROWS, "row")}. ${REMEDY}`;
export const TOO_WIDE = `It has more than the limit of ${countOf(MOST_COLUMNS, "column")}. ${REMEDY}`;
export const TOO_HARD = `Reading it takes more than ${MOST_READING_MS / 1000} s or ${MOST_READING_BYTES / MB / 1024} GiB of memory. ${REMEDY}`;
