// Only src/engines/ may tell one engine from another. Anywhere else, a new engine would get some other's treatment.
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";

const root = resolve(process.argv[2] ?? ".");
const folders = readdirSync(join(root, "src/engines"), { withFileTypes: true }).filter((entry) => entry.isDirectory());
const NAME = `(?:${folders.map(({ name }) => name).join("|")})`;
const DIALECT = String.raw`[\w.?]*dialect\b`;

const OUTSIDE = [
  ["names a dialect", `["'\`]${NAME}["'\`]`],
  ["keeps something for each dialect", String.raw`(?:^|[{,])\s*${NAME}\??(?:: |\()|(?:Record<|Map<| in )Dialect\b`],
  ["picks one engine", String.raw`\b[A-Z_]+\.${NAME}\b|/engines/${NAME}/`],
  [
    "compares a dialect",
    String.raw`\b[dD]ialect [!=]==|[!=]== ${DIALECT}|(?:switch |\.(?:includes|has|test))\(${DIALECT}\)|dialect\.(?:startsWith|endsWith|includes|match)\(`,
  ],
  ["compares an engine's name", String.raw`(?:engine|ENGINES\[[^\]]*\])\.name [!=]==`],
];
const INSIDE = [["imports the table that imports it", String.raw`"\.\.?/(?:\.\./)*engines\.ts"`]];

/** Footnote's own ledger and queue are in PostgreSQL, and its sample shop in SQLite, whatever a source is. */
const OWN_DATABASES = [
  ["src/embedded/", /^/],
  ["src/config/", /engines\/postgres\/url\.ts/],
  ["src/ledger/", /engines\/postgres\/url\.ts/],
  ["src/cli/", /"redis" : "postgres"/],
  ["src/sample/", /engines\/sqlite\/open-database\.ts/],
];

const files = readdirSync(root)
  .filter((top) => ["src", "workers", "charts"].includes(top))
  .flatMap((top) => readdirSync(join(root, top), { recursive: true }).map((name) => join(top, name)))
  .map((file) => file.replaceAll(sep, "/"))
  .filter((file) => file.endsWith(".ts"));

const problems = files.flatMap((file) => {
  const isInside = file.startsWith("src/engines/");
  const rules = (isInside ? INSIDE : OUTSIDE).map(([fault, pattern]) => [fault, new RegExp(pattern)]);
  const remedy = isInside ? "Pass in what it needs." : "Ask ENGINES[dialect], and add to Engine what it lacks.";
  return readFileSync(join(root, file), "utf8")
    .split("\n")
    .flatMap((line, at) => {
      if (/^\s*(?:\/\/|\/?\*)/.test(line)) return [];
      if (OWN_DATABASES.some(([folder, use]) => file.startsWith(folder) && use.test(line))) return [];
      const [fault] = rules.find(([, pattern]) => pattern.test(line)) ?? [];
      return fault ? `${file}:${at + 1} ${fault}. ${remedy}` : [];
    });
});

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
