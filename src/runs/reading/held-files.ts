import type { HeldFile } from "../../agent/context.ts";
import { ENGINES } from "../../engines/engines.ts";
import { WORKSPACE_DIALECT } from "../../engines/workspace.ts";
import { notesOn } from "../../files/file-table.ts";
import { type AttachedTable, withTablesOnDisk } from "../attachments/attached-tables.ts";

/** An attached table, as the workspace holds it. What was assumed in reading it goes wherever a read's notes go. */
export function asHeldFile(table: AttachedTable, now: string): HeldFile {
  const { name, origin, columns, rowCount, audience } = table;
  const { declared } = ENGINES[WORKSPACE_DIALECT].types;
  return {
    read: {
      name,
      kind: "file",
      dialect: WORKSPACE_DIALECT,
      sql: "",
      tables: [origin],
      columns: columns.map((column) => column.name),
      types: columns.map(({ type }) => declared.find(([pattern]) => pattern.test(type))?.[1] ?? "string"),
      rowCount,
      ms: 0,
      at: now,
      covered: false,
      reading: [],
      warnings: [],
      notes: notesOn(table),
    },
    isPrivate: audience === "asker",
    onDisk: (use) => withTablesOnDisk([table], ([onDisk]) => use(onDisk?.path ?? "")),
  };
}
