import pluralize from "pluralize";
import { humanise } from "../../../charts/labels.ts";
import { inGroups } from "../../access/admittance.ts";
import { visibilityOf } from "../../access/history.ts";
import { eventsOf, isOwnQuery } from "../../agent/run-state.ts";
import { labelsOf } from "../../agent/tools/column-labels.ts";
import { accept, type Outcome, refuse } from "../../core/refusal.ts";
import { capitalised, listOf, shorten } from "../../core/text.ts";
import { inSentence } from "../../reader/text/words.ts";
import { answerOf } from "../../runs/answer.ts";
import type { Person } from "../../runs/place.ts";
import { viewerOf } from "../../runs/reading/viewer.ts";
import type { Config } from "../../runs/services.ts";
import { asPastRun, type StoredRun } from "../../runs/stored-run.ts";
import { shownNameIn } from "../../semantic/model/dbt-rules.ts";
import type { SemanticModel } from "../../semantic/model/model.ts";
import { type QuerySpec, querySpecSchema } from "../../semantic/spec/query-spec.ts";
import { LIMITS } from "../schedule/limits.ts";
import type { SavedQuery } from "../schedule/schedule.ts";
import { recipeOf } from "./recipe.ts";
import { conditionsIn, isDate, periodInWords } from "./spec-dates.ts";

/** Whether an answer shows one query that could be run again. */
export function isSaveable({ run, state }: StoredRun): boolean {
  const { shown } = answerOf(state);
  const { job, unattended } = run.command;
  const wasAsked = (job.kind === "question" || job.kind === "hand-over") && !unattended;
  if (!shown || shown.unfinished || shown.read.shape?.forecast || !wasAsked || eventsOf(state, "retracted").length > 0)
    return false;
  return shown.read.kind === "sql" || querySpecSchema.safeParse(shown.read.spec).success;
}

/** The query behind an answer, as this person may keep it. */
export function saveAnswer(
  stored: StoredRun,
  person: Person,
  services: Config,
  { isPrivate = asPastRun(stored).audience === "asker" } = {},
): Outcome<SavedQuery> {
  const { command } = stored.run;
  const { shown } = answerOf(stored.state);
  const configured = services.sources.get(command.source);
  if (!shown || !configured || !isSaveable(stored))
    return refuse("NOTHING_TO_SAVE", "That answer has no query to keep.");
  const viewer = viewerOf(person, command.source, services);
  const past = asPastRun(stored);
  const spec = querySpecSchema.safeParse(shown.read.spec).data;
  const visibility = visibilityOf(viewer, past);
  const isRecipe = !isOwnQuery(shown.read);
  // Whoever runs a recipe is shown its statements.
  const isHidden = isRecipe ? visibility !== "all" : visibility === "nothing" || (!spec && viewer.bound);
  if (isHidden || !inGroups(viewer.rights, configured.settings.groups))
    return refuse("NO_ACCESS", "That answer was made with access that you do not have now. Ask the question yourself.");

  const { type, x, y, series, target } = shown.chart ?? {};
  const chart = type && y ? { type, x, y, series, target } : null;
  const title = shorten(command.question.replace(/\s+/g, " "), LIMITS.title);
  const order = stored.state.presentation?.order;
  const saved = { title, chart, ...(order && { order }), personal: isPrivate, from: stored.run.id };
  if (isRecipe) {
    const recipe = recipeOf(shown.read, shown.result);
    return recipe.ok ? accept({ ...saved, recipe: recipe.value }) : recipe;
  }
  if (!spec) {
    const columns = shown.result ? labelsOf(shown.result) : [];
    return accept({ ...saved, sql: shown.read.sql, ...(columns?.length && { columns }) });
  }
  const byReader = stored.state.briefing?.speaker.kind === "reader";
  const personal = isPrivate && (!configured.model || mayQuote(spec, configured.model, byReader));
  return accept({ ...saved, title: titleOf(spec, configured.model), spec, personal });
}

/** Whether a spec holds anything but the names of fields and periods. A model may have copied it from the rows. */
function mayQuote(spec: QuerySpec, model: SemanticModel, byReader: boolean): boolean {
  const hasOwnWords = spec.calculations?.length || spec.projections?.some(({ alias }) => alias);
  const hasValues = conditionsIn(spec).some(
    ({ field, predicate, value }) =>
      value !== undefined &&
      predicate !== "top_n" &&
      !(isDate(model, field) && (byReader || /^[a-z]/i.test(String(value)))),
  );
  return hasValues || (!byReader && Boolean(hasOwnWords));
}

/** Made from the spec, because a follow-up's own words ("now by month") mean nothing away from their thread. */
export function titleOf(spec: QuerySpec, model: SemanticModel | null): string {
  const { projections = [], calculations = [] } = spec;
  const isGroup = (field: string) => model?.fields.get(field)?.kind === "dimension";
  const lower = (name: string) => inSentence(humanise(shownNameIn(model, name)));
  const groups = projections
    .filter(({ field }) => isGroup(field))
    .map(({ field, decorators: [decorator] = [] }) => {
      if (decorator?.type === "truncate") return lower(decorator.grain);
      return lower(decorator?.type === "extract" ? decorator.extract : field);
    });
  const measures = projections.flatMap(({ field }) => (isGroup(field) ? [] : [field]));
  const figures = [...new Set([...measures, ...calculations.map(({ alias }) => alias)])].map(lower);
  const what = [figures, groups].flatMap((names) => (names.length > 0 ? [listOf(names)] : [])).join(" by ");
  const [order, secondOrder] = [...projections, ...calculations].filter(({ order_by: by }) => by);
  const rankedBy = order && !secondOrder && lower("field" in order ? order.field : order.alias);
  const ranked =
    spec.limit && groups.length > 0 && rankedBy && figures.includes(rankedBy)
      ? `${order.order_by === "asc" ? "bottom" : "top"} ${spec.limit} ${pluralize(listOf(groups), spec.limit)} by ${listOf([...new Set([rankedBy, ...figures])])}`
      : null;

  const conditions = conditionsIn({ filters: spec.filters });
  const isPlain = [spec.filters ?? []].flat().length === conditions.length && !spec.segments;
  const narrowings = conditions.map(({ field, predicate, value }) => {
    const values = listOf([value ?? []].flat().map(String));
    if (isPlain && predicate === "in_period") return periodInWords(values);
    if (isPlain && predicate === "top_n") return `top ${values}`;
    return isPlain && (predicate === "equals" || predicate === "in_list") ? `${lower(field)} ${values}` : "filtered";
  });
  const rest = [
    ...narrowings,
    ...(spec.segments ? ["filtered"] : []),
    ...(spec.limit && !ranked ? [`first ${spec.limit}`] : []),
  ];
  const title = [ranked ?? what, ...new Set(rest)].join(", ");
  return shorten(capitalised(title), LIMITS.title);
}
