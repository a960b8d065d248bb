import { unescape } from "node:querystring";

export interface WarehouseUrl<Key extends string> {
  readonly host: string;
  readonly path: string | undefined;
  readonly keys: Partial<Record<Key | "endpoint", string>>;
}

/**
 * `scheme://host/path?key=value`, or undefined. An unknown key is refused, since a misspelt one would have the source
 * log in as somebody else. A plus stays a plus, as tokens have them.
 */
export function readWarehouseUrl<Key extends string>(
  url: string,
  scheme: string,
  known: readonly Key[],
): WarehouseUrl<Key> | undefined {
  const [, given, host, path, query = ""] = /^(\w+):\/\/([\w.-]+)(?:\/([^/?#]*))?(?:\?([^#]*))?$/.exec(url) ?? [];
  if (given?.toLowerCase() !== scheme || !host) return undefined;
  const keys: WarehouseUrl<Key>["keys"] = {};
  for (const pair of query.split("&").filter(Boolean)) {
    const key = [...known, "endpoint" as const].find((each) => pair.startsWith(`${each}=`));
    if (!key || key in keys || pair === `${key}=`) return undefined;
    keys[key] = unescape(pair.slice(key.length + 1));
  }
  if (keys.endpoint !== undefined && !isEndpoint(keys.endpoint)) return undefined;
  return { host, path: path ? unescape(path) : undefined, keys };
}

/** Credentials go in the clear only to this machine. */
const isEndpoint = (text: string) =>
  /^(?:https:\/\/[\w.-]+|http:\/\/(?:127\.0\.0\.1|localhost))(?::\d+)?$/.test(text) && URL.canParse(text);

/** The URL with the file that `key` names made absolute by `resolve`. */
export function withFileSettled(url: string, key: string, resolve: (path: string) => string): string {
  return url.replace(new RegExp(`(?<=[?&]${key}=)[^&]*`), (path) =>
    encodeURIComponent(resolve(unescape(path))).replaceAll("%2F", "/"),
  );
}
