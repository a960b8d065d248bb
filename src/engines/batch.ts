const BATCH_ROWS = 1_000;
const BATCH_BYTES = 64 * 1024;

/** Gathers the rows of a stream. One large row can take a batch past its size. */
export function createBatch<Row>() {
  let rows: Row[] = [];
  let bytes = 0;
  return {
    add(row: Row, cellBytes: readonly number[]): void {
      rows.push(row);
      for (const size of cellBytes) bytes += Math.max(1, size);
    },
    isFull: (): boolean => rows.length >= BATCH_ROWS || bytes >= BATCH_BYTES,
    take(): Row[] {
      const taken = rows;
      rows = [];
      bytes = 0;
      return taken;
    },
  };
}
