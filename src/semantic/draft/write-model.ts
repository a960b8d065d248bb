import { stringify } from "yaml";
import { distinctBy } from "../../core/group-by.ts";
import { countOf, listOf, shorten } from "../../core/text.ts";
import { MODEL_DIALECT } from "../../engines/dialects.ts";
import { requoted } from "../../sources/tokenize.ts";
import { MODEL_LIMITS } from "../model/file-schema.ts";
import { shortfallOf } from "../join-match.ts";
import { spanOf } from "./balances.ts";
import type { LeftOut } from "./choose-tables.ts";
import type { Column, Doubt, DraftField, DraftJoin, Entry, Layout, Link, Naming } from "./draft.ts";
import type { EventDate } from "./event-dates.ts";
import { type Scope, whereOf } from "./kept-rows.ts";
import { labelOf } from "./label.ts";
import { doubtsOn, sourceOf } from "./match-links.ts";
import { MOST_COLUMNS } from "./read-columns.ts";
import { describedBy } from "./read-subjects.ts";

const MOST_TABLES_NAMED = 1_000;
const MOST_CAUTION = 400;
const MOST_CAUTIONS = 10;

const HEADING = [
  "# A semantic model drafted by `footnote init` from the database's catalogue. It is yours to edit.",
  "#",
  "# - Comments that start with DECIDE mark the guesses that most need a person.",
  "# - A `caution` is shown as a warning with every answer that depends on it. Remove it once you have decided.",
  "# - Answers that use a measure with `draft: true` say that it is not yet reviewed. Remove that once you have.",
  "# - `values: true` lets Footnote list a dimension's values, so that it understands them in a question.",
  "# - After an edit, `footnote doctor` checks every field against the database.",
];

export interface Drafted extends Layout {
  readonly fields: readonly DraftField[];
  readonly namings: ReadonlyMap<DraftField, Naming>;
  readonly dates: ReadonlyMap<Entry, EventDate>;
  readonly scopes: ReadonlyMap<Entry, Scope>;
  /** Joins that a name or a comment suggests and the rows do not bear out. */
  readonly unconfirmed: readonly Link[];
  readonly leftOut: readonly LeftOut[];
}

export function writeModel(drafted: Drafted): string {
  const keys = entryKeys(drafted.entries);
  const tables = drafted.entries.flatMap((entry) => [...entryLines(entry, keys, drafted), ""]);
  const joins = drafted.joins.flatMap((join) => joinLines(join, keys, drafted));
  const unconfirmed = drafted.unconfirmed.flatMap((link) =>
    comment(
      `DECIDE: ${sourceOf(link)} is not joined to ${link.to.table.name}, since ${link.match && shortfallOf(link.match)}`,
    ),
  );
  const joinSection = [
    ...(joins.length > 0 ? ["# Each join goes from many rows to one.", "joins:", ...joins, ""] : []),
    ...unconfirmed,
  ];
  const leftOut = reasonsIn(drafted.leftOut).flatMap(([reason, names]) =>
    comment(`Left out (${reason}): ${named(names, MOST_TABLES_NAMED)}.`),
  );
  return `${[...HEADING, "", "tables:", ...tables, ...joinSection, ...leftOut].join("\n").trimEnd()}\n`;
}

/** The names of the tables that each reason kept out. */
export function reasonsIn(leftOut: readonly LeftOut[]): [reason: string, tables: string[]][] {
  const reasons = [...new Set(leftOut.map(({ reason }) => reason))];
  return reasons.map((reason) => [
    reason,
    leftOut.flatMap((each) => (each.reason === reason ? each.table.reference : [])),
  ]);
}

/** `a, b and 3 more`. */
export function named(names: readonly string[], most: number): string {
  return listOf(
    names.length > most ? [...names.slice(0, most), `${(names.length - most).toLocaleString("en-US")} more`] : names,
  );
}

function entryKeys(entries: readonly Entry[]): Map<Entry, string> {
  const taken = new Set<string>();
  const keyOf = ({ standing, words, subject: { table } }: Entry) => {
    const wanted = standing === "role" || table.reference.includes(".") ? words.join("_") : table.name;
    const letters = Array.from(wanted.replaceAll(/[^\p{L}\p{M}\p{N}]+/gu, "_").replace(/^_|_$/g, "") || "table");
    while (Buffer.byteLength(letters.join("")) > MODEL_LIMITS.tableNameBytes - 4) letters.pop();
    let key = letters.join("");
    for (let count = 2; taken.has(key.toLowerCase()); count++) key = `${letters.join("")}_${count}`;
    taken.add(key.toLowerCase());
    return key;
  };
  return new Map(entries.map((entry) => [entry, keyOf(entry)]));
}

const references = (columns: readonly Column[]) => columns.map(({ reference }) => reference);

/** The comments that ask for a decision, and the `caution` that stays until it is made. */
function undecided(doubts: readonly Doubt[], { fields, namings }: Drafted, indent: string) {
  // An entry's count is the first of its measures.
  const fieldOf = (part: Column | Entry) =>
    fields.find(({ section, column, entry }) =>
      section === "measures" ? entry === part : column === part && entry.standing === "own",
    );
  const cautions = doubts.slice(0, MOST_CAUTIONS).map(({ caution, unlessWith = [] }) => {
    const text = shorten(caution, MOST_CAUTION);
    const names = unlessWith.flatMap((part) => fieldOf(part) ?? []).map((field) => namings.get(field)?.name);
    return names.length > 0 ? { text, unless_with: names.length > 1 ? names : names[0] } : text;
  });
  return {
    comments: doubts.flatMap(({ remedy }) => comment(`DECIDE: ${remedy}. Then remove its \`caution\`.`, indent)),
    caution: cautions.length > 1 ? cautions : cautions[0],
  };
}

function entryLines(entry: Entry, keys: ReadonlyMap<Entry, string>, drafted: Drafted): string[] {
  const key = keys.get(entry) ?? "";
  const scope = drafted.scopes.get(entry);
  const kept = whereOf(scope?.table ?? null);
  const { comments, caution } = undecided(scope?.doubts ?? [], drafted, "    ");
  const span = entry.standing === "role" ? null : spanOf(entry.subject);
  const hasDependants = drafted.joins.some(({ to }) => to === entry);
  const { table, key: keyColumns } = entry.subject;
  const date = drafted.dates.get(entry);
  const targets = drafted.joins.filter(({ to }) => to === entry).map(({ link }) => link.toColumns);
  const others = targets.filter(
    (columns) => keyColumns.length === 0 || !keyColumns.every((column) => columns.includes(column)),
  );
  const unique = distinctBy(others.map(references), String);
  const setting = (name: string, value: unknown) => (value ? [`    ${name}: ${inline(value)}`] : []);
  const section = (name: DraftField["section"]) => {
    const fields = drafted.fields.filter((field) => field.entry === entry && field.section === name);
    return fields.length > 0 ? [`    ${name}:`, ...fields.flatMap((field) => fieldLines(field, keys, drafted))] : [];
  };
  const body = [
    ...setting("table", table.reference !== key && requoted(table.reference, entry.subject.dialect, MODEL_DIALECT)),
    ...setting("description", entry.standing !== "role" && describedBy(table.comment).description),
    ...setting("key", keyColumns.length > 0 && references(keyColumns)),
    ...setting("unique", unique.length > 0 && unique),
    ...comment(date?.note ?? "", "    "),
    ...setting("time", date?.field && drafted.namings.get(date.field)?.name),
    ...comment(span?.note ?? "", "    "),
    ...setting("span", span && { from: span.from.sql, until: span.untilSql }),
    ...comment(
      kept && hasDependants
        ? "DECIDE: this also leaves out the rows that join to those, such as their past sales."
        : "",
      "    ",
    ),
    ...setting("where", kept?.where),
    ...setting("where_label", kept?.where_label),
    ...comments,
    ...setting("caution", caution),
    ...section("dimensions"),
    ...section("measures"),
  ];
  const notes = [...entry.notes, ...(entry.standing === "role" ? [] : notesOn(entry))];
  const isEmpty = body.every((line) => line.trimStart().startsWith("#"));
  return [...notes.flatMap((note) => comment(note, "  ")), `  ${inline(key)}:${isEmpty ? " {}" : ""}`, ...body];
}

function notesOn({ subject }: Entry): string[] {
  const { table, key, keyIsGuessed, columns, counts } = subject;
  const label = labelOf(subject)?.columns ?? [];
  const omitted = (["secret", "personal", "free text", "unsupported"] as const).flatMap((omission) => {
    const names = columns
      .filter(
        (column) =>
          column.omission === omission &&
          !label.includes(column) &&
          !counts?.jsonKeys?.some((key) => key.column === column.name),
      )
      .map(({ name }) => name);
    return names.length > 0
      ? `${names.join(", ")} (${omission === "unsupported" ? "of a type that cannot be grouped" : omission})`
      : [];
  });
  const unread = table.columns.length - columns.filter(({ isNested }) => !isNested).length;
  return [
    key.length === 0 &&
      "DECIDE: it has no key, so nothing can join to it. If some columns identify a row, name them as `key`.",
    keyIsGuessed && "DECIDE: the database declares no key. This one was unique when the draft was made.",
    !counts && "Its rows could not be counted, so this rests on names and declared types alone.",
    omitted.length > 0 && `Left out: ${omitted.join("; ")}.`,
    unread > 0 &&
      `Left out: ${countOf(unread, "column")} beyond the first ${MOST_COLUMNS}, or with a name that cannot be spelled.`,
  ].filter((note) => note !== false);
}

function fieldLines(field: DraftField, keys: ReadonlyMap<Entry, string>, drafted: Drafted): string[] {
  const { namings } = drafted;
  const { name = "", synonyms = [], note } = namings.get(field) ?? {};
  const { formula: terms, currency } = field.section === "measures" ? field : {};
  const formula = terms?.map((term) => (typeof term === "string" ? term : `[${namings.get(term)?.name}]`)).join(" ");
  const owner = currency && currency.entry !== field.entry ? `${keys.get(currency.entry)}.` : "";
  const { comments, caution } = undecided(
    [...(field.column?.doubts ?? []), ...(field.doubts ?? [])],
    drafted,
    "      ",
  );
  const body = {
    ...(formula && { formula }),
    ...field.body,
    ...(currency && { currency_column: `${owner}${currency.column.sql}` }),
    ...(synonyms.length > 0 && { synonyms }),
    ...(caution && { caution }),
  };
  const notes = [field.note, note].flatMap((text) => comment(text ?? "", "      "));
  return [...notes, ...comments, `      ${inline(name)}: ${inline(body)}`];
}

function joinLines({ from, to, link }: DraftJoin, keys: ReadonlyMap<Entry, string>, drafted: Drafted): string[] {
  const end = (entry: Entry, columns: readonly Column[]) => {
    const names = references(columns).map((column) => `${keys.get(entry)}.${column}`);
    return names.length === 1 ? names[0] : names;
  };
  const { basis, match } = link;
  const { comments, caution } = undecided(doubtsOn(link), drafted, "  ");
  const counted = match?.tried
    ? `, and ${match.found.toLocaleString("en-US")} of ${countOf(match.tried, "key")} tried match`
    : "";
  const origin =
    basis === "foreign key"
      ? ""
      : `No foreign key: it goes by the column's ${basis === "comment" ? basis : "name"}${counted}.`;
  const join = { from: end(from, link.fromColumns), to: end(to, link.toColumns), ...(caution && { caution }) };
  return [...comment(origin, "  "), ...comments, `  - ${inline(join)}`];
}

const COMMENT_WIDTH = 116;

/** Any value on one line. */
function inline(value: unknown): string {
  const options = { collectionStyle: "flow", lineWidth: 0, blockQuote: false, aliasDuplicateObjects: false } as const;
  return stringify(value, options)
    .trimEnd()
    .replace(/^\[ (.*) \]$/, "[$1]")
    .replace(/(?<=synonyms: )\[ ([\p{L}\p{N} ,]+) \]/u, "[$1]");
}

/** Any text as a comment, wrapped. Names from the database cannot break out of it. */
function comment(text: string, indent = ""): string[] {
  const width = COMMENT_WIDTH - indent.length;
  const flat = text.replaceAll(/[\s\p{Cc}]+/gu, " ").trim();
  return (flat.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, "gu")) ?? []).map((line) => `${indent}# ${line}`);
}
