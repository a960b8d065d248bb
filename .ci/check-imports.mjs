// Imports point down this list. Folders on one line may use each other, as long as that makes no cycle.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";

const LAYERS = [
  ["src/cli"],
  ["workers"],
  ["src/platforms"],
  ["src/intake"],
  ["src/oversight", "src/eval", "src/sample"],
  ["src/kinds"],
  ["src/delivery"],
  ["src/messages"],
  ["src/runs"],
  ["src/agent"],
  ["src/models"],
  ["src/reader"],
  ["src/semantic", "src/forecast"],
  ["src/facts"],
  ["src/access"],
  ["charts"],
  ["src/sources"],
  ["src/external"],
  ["src/ledger", "src/queue", "src/config", "src/embedded"],
  ["src/files"],
  ["src/engines"],
  ["src/core"],
];

// Commands and events hold schedules and tiles, so any layer may import the types that these are stored as.
const STORED_TYPES = ["src/kinds/schedule/schedule.ts"];

const IMPORT = /\b(?:(import type \{[^}]*\} from )|from |import ?\(?)"(\.[^"]+\.ts)"/g;

const root = resolve(process.argv[2] ?? ".");
const folderOf = (file) => LAYERS.flat().find((folder) => file.startsWith(`${folder}/`));
const levelOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));
const portable = (path) => relative(root, path).replaceAll(sep, "/");

const files = readdirSync(root)
  .filter((top) => ["src", "workers", "charts"].includes(top))
  .flatMap((top) => readdirSync(join(root, top), { recursive: true }).map((name) => join(root, top, name)))
  .filter((path) => path.endsWith(".ts"));

const problems = [];
const uses = new Map(LAYERS.flat().map((folder) => [folder, new Set()]));
for (const path of files) {
  const from = folderOf(portable(path));
  if (!from) {
    problems.push(`${portable(path)} is in no layer. Move it, or add its folder to .ci/check-imports.mjs.`);
    continue;
  }
  for (const [, typesOnly, specifier] of readFileSync(path, "utf8").matchAll(IMPORT)) {
    const target = portable(resolve(dirname(path), specifier));
    const to = folderOf(target);
    if (to === from || (typesOnly && STORED_TYPES.includes(target))) continue;
    if (!to || levelOf(to) < levelOf(from)) problems.push(`${portable(path)} imports upwards: ${specifier}`);
    else uses.get(from).add(to);
  }
}

function reaches(from, target, seen = new Set()) {
  return [...uses.get(from)].some(
    (next) => next === target || (!seen.has(next) && reaches(next, target, seen.add(next))),
  );
}
for (const folder of uses.keys()) if (reaches(folder, folder)) problems.push(`${folder} is part of an import cycle.`);

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
