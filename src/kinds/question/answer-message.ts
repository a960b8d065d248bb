import { asEvidence } from "../../agent/as-evidence.ts";
import { metersOf } from "../../agent/meters.ts";
import { commandNow, eventsOf } from "../../agent/run-state.ts";
import type { ResultSet } from "../../core/result-set.ts";
import { shorten } from "../../core/text.ts";
import { timeColumnsOf } from "../../facts/time-columns.ts";
import type { Picture, Pictures } from "../../messages/draw-answer.ts";
import { type CitedClaim, info, type Message, type Part, warning } from "../../messages/message.ts";
import { noticesOf } from "../../messages/notices.ts";
import { heatmapTable, pivotOf } from "../../messages/pivot.ts";
import { resultParts, tableOf } from "../../messages/result-parts.ts";
import { productParts } from "../../messages/work-product.ts";
import { type Answer, answerOf, type Shown } from "../../runs/answer.ts";
import { downloadOf, grantOf } from "../../runs/grant-state.ts";
import { stepsOf } from "../../runs/job-steps.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { NO_OFFER, offerView } from "../hand-over/offer-parts.ts";
import { isSaveable } from "../saved/save-answer.ts";
import { verifiedParts } from "../verified/verified-parts.ts";
import { controlsOf } from "./controls.ts";
import { quietLine } from "./quiet-line.ts";

const LONGEST_ITEM = 60;

const NO_STATEMENT =
  "Auto-run sent no file, because these rows were computed from several reads. “Download CSV” sends them.";

const isQuiet = (part: Part) => part.kind === "notice" && part.tone === "info";

/**
 * The last word on a run that has ended: the finding, its picture or table, warnings, a quiet line and one row of
 * controls. Without a picture, a chart's rows are shown as a table.
 */
export function answerMessage(
  stored: StoredRun,
  picture: Picture | null,
  {
    sharedCopy = false,
    showsWork = false,
    pictures = {},
  }: { sharedCopy?: boolean; showsWork?: boolean; pictures?: Pictures } = {},
): Message {
  const { state } = stored;
  const answer = answerOf(state);
  const notices = noticesOf(stored, answer);
  const declined = state.ending?.status === "declined" ? state.ending.message : undefined;
  const claims = citedClaims(answer);
  const comment: Part[] = answer.comment ? [{ kind: "text", text: `Comment (unchecked): ${answer.comment}` }] : [];
  // What is said of a further result stands over it, as its heading. A deep run's findings are read together.
  const sections = answer.claims.map(({ evidence: [name] }, at) =>
    at > 0 && commandNow(stored.run.command, state).workflow !== "deep"
      ? answer.more.find(({ read }) => read.name === name)
      : undefined,
  );
  const leading = claims.filter((_, at) => !sections[at]);
  const stated: Part[] = claims.length > 0 ? [{ kind: "claims", claims: leading }, ...comment] : [];
  const finding: Part[] = declined ? [{ kind: "text", text: declined }] : stated;
  const evidence = [
    ...shownParts(answer.shown, picture, answer, stored),
    ...answer.more.flatMap((shown): Part[] => {
      const own = claims.filter((_, at) => sections[at] === shown);
      const parts = shownParts(shown, pictures[shown.read.name] ?? null, answer, stored);
      return own.length > 0 ? [{ kind: "claims", claims: own }, ...parts] : parts;
    }),
    ...productParts(stored, answer, { sharedCopy }),
  ];
  // Without a finding, the notices are the news, and say what the rows under them are worth.
  const [lead, cautions] = finding.length > 0 ? [finding, notices] : [notices, []];
  const remarks = [...cautions, ...verifiedParts(stored), ...(sharedCopy ? [] : sinceParts(stored))];
  const offer = sharedCopy ? NO_OFFER : offerView(stored, { showSql: mayShowOffer(stored) });
  return {
    summary: declined ?? claims[0]?.text ?? notices[0]?.text ?? "The run has ended.",
    byModel: metersOf(state).spent.tokens > 0,
    parts: [
      ...lead,
      ...evidence,
      ...remarks.filter((part) => !isQuiet(part)),
      ...offer.parts,
      ...remarks.filter(isQuiet),
      ...quietLine(stored, answer, (answer.shown?.read ?? answer.cited[0])?.gist, { showsWork }),
      ...controlsOf(stored, { sharedCopy, decisions: offer.buttons }),
    ],
  };
}

function citedClaims({ claims, cited }: Answer): CitedClaim[] {
  return claims.map(({ text, evidence }) => {
    const reads = cited.filter(({ name }) => evidence.includes(name));
    // What a mapped step found holds for its item alone, which its footnote names and the claim need not.
    const item = reads[0]?.item;
    const isUnnamed = item !== undefined && reads.every((read) => read.item === item) && !text.includes(item);
    return {
      text: isUnnamed ? `${shorten(item, LONGEST_ITEM)}: ${text}` : text,
      footnotes: reads.map((read) => cited.indexOf(read) + 1),
    };
  });
}

function shownParts(
  shown: Shown | null,
  picture: Picture | null,
  { claims, language }: Answer,
  { run }: StoredRun,
): Part[] {
  if (!shown?.result) return [];
  const { item, name } = shown.read;
  const said = claims.flatMap(({ text, evidence }) => (evidence.includes(name) ? [text] : []));
  const { grouped, cut, columns, change } = asEvidence(shown.read, shown.result, run.command).shape;
  // A change with no driver has one row, the whole, which the finding gives.
  if (change && shown.result.rows.length === 1 && said.length > 0) return [];
  const hasTwoDimensions = grouped && columns.slice(0, 2).every(({ role }) => role === "label");
  const result = grouped ? withPeriods(shown.result, shown.read.sql) : shown.result;
  const grid =
    shown.chart?.type === "heatmap"
      ? heatmapTable(result, shown.chart, language)
      : hasTwoDimensions
        ? pivotOf(result, language)
        : null;
  // In a list that a limit cut, an empty cell would read as nothing.
  const pivot = cut ? null : grid;
  const rows: Part[] = picture
    ? [{ kind: "chart", ...picture, fallback: pivot ?? tableOf(result, language) }]
    : pivot
      ? [pivot]
      : resultParts(result, said.join("\n"), language);
  // The rows of a mapped step need not say whose they are.
  const needsLabel = item && rows.length > 0 && !picture?.title.includes(item);
  return needsLabel ? [{ kind: "text", text: `${item}:` }, ...rows] : rows;
}

/** Ad-hoc SQL gives a month as its first day. The table names it as the finding does. */
function withPeriods(result: ResultSet, sql: string): ResultSet {
  const periods = timeColumnsOf(result, sql).filter(
    ({ index, format }) =>
      /^(?:date|timestamp)$/.test(result.types[index] ?? "") && !/^(?:day|hour)$/.test(format.grain),
  );
  const formatOf = (at: number) => periods.find(({ index }) => index === at)?.format ?? result.formats?.[at] ?? null;
  return periods.length > 0 ? { ...result, formats: result.columns.map((_, at) => formatOf(at)) } : result;
}

/** What has been done with the answer since it was given, or was asked to be. */
function sinceParts(stored: StoredRun): Part[] {
  const { run, state } = stored;
  const { shown } = answerOf(state);
  const isComputed = shown?.result && shown.read.kind === "spec" && !isSaveable(stored) && !grantOf(state);
  const lacksFile = run.command.autoRun && run.status === "answered" && isComputed && !downloadOf(state);
  const download = downloadOf(state)?.outcome;
  const isPinOffered = isSaveable(stored) && stepsOf(state, "pin-offered").length > 0;
  return [
    ...(download && !download.done ? [warning(download.outcome)] : []),
    ...(lacksFile ? [info(NO_STATEMENT)] : []),
    ...(isPinOffered ? [{ kind: "text", text: "Press “Pin” to put this on the board." } as const] : []),
    ...(eventsOf(state, "shared").length > 0 ? [info("Shared to the thread.")] : []),
  ];
}

/** Someone whom a policy binds may be reading the thread, and is never shown stored SQL. */
function mayShowOffer({ run, state }: StoredRun): boolean {
  return !grantOf(state)?.offer.policed || state.ending?.audience === "asker" || run.command.place.direct;
}
