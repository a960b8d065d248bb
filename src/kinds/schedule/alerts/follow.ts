import type { AlertMemory, Watch } from "../schedule.ts";
import type { Judgement, Verdict } from "./judge.ts";
import type { News } from "./phrases.ts";
import { isRelative } from "./read-condition.ts";

/** What one period does to an alert. */
export interface Turn {
  readonly verdict: Verdict;
  readonly news: News;
  /** Its readers have not been told this. */
  readonly isNew: boolean;
  /** Where the figure stands against the one from before the alert. */
  readonly standing: string | null;
  readonly memory: AlertMemory;
}

export interface Course {
  /** Oldest first. */
  readonly earlier: readonly Turn[];
  readonly latest: Turn;
  /** Some periods since the last check lie further back than was read. */
  readonly hasGap: boolean;
}

/** Takes an alert through every period since the last that it judged. The latest is always judged again. */
export function follow(watch: Watch, remembered: AlertMemory | null, judgement: Judgement): Course {
  const since = remembered?.judged ?? watch.after ?? judgement.latest.previous;
  let memory: AlertMemory = { holds: false, missing: false, ...remembered, judged: since };
  const earlier: Turn[] = [];
  for (const verdict of judgement.earlier.filter(({ id }) => id > since)) {
    const turn = turnOf(watch, memory, verdict);
    earlier.push(turn);
    memory = turn.memory;
  }
  const hasGap = earlier.slice(0, 1).some(({ verdict }) => verdict.previous > since);
  return { earlier, latest: turnOf(watch, memory, judgement.latest), hasGap };
}

function turnOf(watch: Watch, before: AlertMemory, verdict: Verdict): Turn {
  const { holds, id, previous } = verdict;
  if (holds === null)
    return { verdict, news: "missing", isNew: !before.missing, standing: null, memory: { ...before, missing: true } };

  const turn = (news: News, baseline: string | undefined, standing: string | null = null): Turn => ({
    verdict,
    news,
    isNew: before.missing || (news !== "holds" && news !== "quiet"),
    standing,
    memory: { holds, missing: false, judged: id, baseline },
  });
  if (holds)
    return before.holds ? turn("holds", before.baseline) : turn("alert", isRelative(watch) ? previous : undefined);

  const compared = before.baseline ? verdict.against(before.baseline) : null;
  const standing = compared?.standing ?? null;
  if (isRelative(watch) ? compared?.isBeyondLimit === false : before.holds)
    return turn("recovered", undefined, standing);
  return turn(before.holds ? "eased" : before.missing ? "back" : "quiet", before.baseline, standing);
}
