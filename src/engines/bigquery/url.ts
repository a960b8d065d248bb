import { readWarehouseUrl } from "../warehouse-url.ts";

export interface Project {
  readonly project: string;
  /** The dataset whose tables need no qualifier. */
  readonly dataset: string | undefined;
  /** The datasets to list. Undefined for all of them. */
  readonly datasets: readonly string[] | undefined;
  /** The path of a credentials file. Undefined for Google's default credentials. */
  readonly credentials: string | undefined;
  readonly location: string | undefined;
  readonly endpoint: string;
}

export function projectIn(url: string): Project | undefined {
  const read = readWarehouseUrl(url, "bigquery", ["credentials", "datasets", "location"]);
  if (!read) return undefined;
  const { credentials, location, datasets: others, endpoint = "https://bigquery.googleapis.com" } = read.keys;
  const named = [...new Set([read.path ?? [], others?.split(",") ?? []].flat())];
  if (!named.every((name) => /^\w+$/.test(name))) return undefined;
  const datasets = named.length > 0 ? named : undefined;
  return { project: read.host, dataset: read.path, datasets, credentials, location, endpoint };
}
