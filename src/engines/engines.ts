import { BIGQUERY } from "./bigquery/engine.ts";
import { CLICKHOUSE } from "./clickhouse/engine.ts";
import type { Dialect } from "./dialects.ts";
import { DUCKDB } from "./duckdb/engine.ts";
import type { Address, Engine } from "./engine.ts";
import { MYSQL } from "./mysql/engine.ts";
import { POSTGRES } from "./postgres/engine.ts";
import { SNOWFLAKE } from "./snowflake/engine.ts";
import { SQLITE } from "./sqlite/engine.ts";

export type SourceLocation = Address & { readonly dialect: Dialect };

export const ENGINES: Readonly<Record<Dialect, Engine>> = {
  postgres: POSTGRES,
  mysql: MYSQL,
  duckdb: DUCKDB,
  snowflake: SNOWFLAKE,
  bigquery: BIGQUERY,
  clickhouse: CLICKHOUSE,
  sqlite: SQLITE,
};
