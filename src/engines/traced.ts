/** The comment goes first, because a server's list of sessions keeps only the start of a long statement. */
export function traced(sql: string, runId: string | undefined): string {
  return runId === undefined ? sql : `/* footnote run=${runId.replace(/[^\w.-]/g, "").slice(0, 80)} */ ${sql}`;
}
