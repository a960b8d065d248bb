import pLimit from "p-limit";
import { z } from "zod";
import { countOf } from "../../core/text.ts";
import { distinctKeys } from "../catalogue.ts";
import { unavailable } from "../read-refusals.ts";
import { Refused } from "../warehouse-api.ts";
import { escaped } from "../warehouse-sql.ts";
import type { Listed } from "../warehouse-survey.ts";
import type { Api } from "./api.ts";
import { FIELD, typeOf } from "./cells.ts";
import { isBare } from "./lexicon.ts";
import type { Project } from "./url.ts";

/** Each is a request, and BigQuery allows one account a hundred of them a second. */
const MOST_TABLES = 2_000;
const REQUESTS_AT_ONCE = 10;

const NAME = z.object({ projectId: z.string(), datasetId: z.string(), tableId: z.string() });
const LIST = z.object({
  nextPageToken: z.string().optional(),
  datasets: z.array(z.object({ datasetReference: z.object({ datasetId: z.string() }) })).default([]),
  tables: z.array(z.object({ tableReference: NAME })).default([]),
});
const FOREIGN_KEY = z.object({
  referencedTable: NAME,
  columnReferences: z.array(z.object({ referencingColumn: z.string(), referencedColumn: z.string() })),
});
const VIEW = z.object({ query: z.string().optional() }).optional();
const PARTITIONING = z.object({ field: z.string().default("_PARTITIONTIME") }).optional();
const TABLE = z.object({
  tableReference: NAME,
  type: z.string(),
  description: z.string().optional(),
  numRows: z.string().optional(),
  schema: z.object({ fields: z.array(FIELD).default([]) }).optional(),
  view: VIEW,
  materializedView: VIEW,
  timePartitioning: PARTITIONING,
  rangePartitioning: PARTITIONING,
  requirePartitionFilter: z.boolean().optional(),
  tableConstraints: z
    .object({
      primaryKey: z.object({ columns: z.array(z.string()) }).optional(),
      foreignKeys: z.array(FOREIGN_KEY).optional(),
    })
    .optional(),
});

const referenceTo = (name: string) => (isBare(name) ? name : escaped(name, "`"));

/** From the API's own lists, which cost nothing. Each query of INFORMATION_SCHEMA is billed, and covers one region. */
export async function listTables(api: Api, project: Project, source: string, signal: AbortSignal): Promise<Listed[]> {
  const inTurn = pLimit(REQUESTS_AT_ONCE);

  async function pagesOf(path: string) {
    const pages: z.infer<typeof LIST>[] = [];
    do {
      const query = { maxResults: "1000", pageToken: pages.at(-1)?.nextPageToken };
      const reply = await inTurn(() => api.request(path, { query, signal }));
      const isClosed = !project.datasets && path !== "datasets" && isDenied(reply);
      pages.push(isClosed ? LIST.parse({}) : api.bodyOf(reply, LIST));
    } while (pages.at(-1)?.nextPageToken);
    return pages;
  }

  const datasets =
    project.datasets ??
    (await pagesOf("datasets")).flatMap((page) => page.datasets.map((each) => each.datasetReference.datasetId));
  const pages = await Promise.all(datasets.map((dataset) => pagesOf(`datasets/${dataset}/tables`)));
  const names = pages.flat().flatMap(({ tables }) => tables.map(({ tableReference }) => tableReference));
  if (names.length > MOST_TABLES) {
    const cause = `it has ${countOf(names.length, "table")}, and the limit is ${countOf(MOST_TABLES, "table")}`;
    throw new Refused(
      unavailable(source, cause, "Name the datasets that it should read, with datasets=a,b in its URL."),
    );
  }
  const tables = await inTurn.map(names, async ({ datasetId, tableId }) => {
    const reply = await api.request(`datasets/${datasetId}/tables/${encodeURIComponent(tableId)}`, { signal });
    return reply.status === 404 || isDenied(reply) ? [] : [toListed(api.bodyOf(reply, TABLE), project)];
  });
  return tables
    .flat()
    .filter(({ table }) => table.columns.length > 0)
    .sort((a, b) => (a.table.reference < b.table.reference ? -1 : 1));
}

/** A rate limit has the same status, and must not make a table vanish. */
const isDenied = ({ status, body }: { status: number; body: unknown }) =>
  status === 403 && JSON.stringify(body).includes('"accessDenied"');

function toListed(found: z.infer<typeof TABLE>, { project, dataset }: Project): Listed {
  const { datasetId, tableId } = found.tableReference;
  const partitionedBy = (found.timePartitioning ?? found.rangePartitioning)?.field;
  const advice = found.requirePartitionFilter ? "every statement must filter on it" : "filter on it to scan less";
  const remarks = [partitionedBy && `Partitioned by ${partitionedBy}: ${advice}.`, found.description];
  const keys = (found.tableConstraints?.foreignKeys ?? []).filter((key) => key.referencedTable.projectId === project);
  return {
    definition: (found.view ?? found.materializedView)?.query,
    table: {
      schema: datasetId,
      name: tableId,
      reference: (datasetId === dataset ? [tableId] : [datasetId, tableId]).map(referenceTo).join("."),
      kind: found.type.endsWith("VIEW") ? "view" : "table",
      comment: remarks.filter(Boolean).join(" ") || null,
      rowEstimate: found.type === "TABLE" && found.numRows ? Number(found.numRows) : null,
      columns: (found.schema?.fields ?? []).map((field) => ({
        name: field.name,
        ...(!isBare(field.name) && { reference: referenceTo(field.name) }),
        type: typeOf(field),
        nullable: field.mode !== "REQUIRED",
        comment: field.description ?? null,
      })),
      primaryKey: found.tableConstraints?.primaryKey?.columns ?? [],
      uniqueKeys: [],
      foreignKeys: distinctKeys(
        keys.map(({ referencedTable: to, columnReferences: pairs }) => ({
          columns: pairs.map((pair) => pair.referencingColumn),
          references: { schema: to.datasetId, name: to.tableId, columns: pairs.map((pair) => pair.referencedColumn) },
        })),
      ),
    },
  };
}
