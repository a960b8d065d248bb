import { audienceFor, readsCovered } from "../agent/conclude.ts";
import { skippedChecks } from "../agent/profile-findings.ts";
import type { Recommendation } from "../agent/workflow-effects.ts";
import { grantOf } from "../runs/grant-state.ts";
import { countOf } from "../core/text.ts";
import type { Answer } from "../runs/answer.ts";
import type { StoredRun } from "../runs/stored-run.ts";
import type { Part } from "./message.ts";

const MOST_FINDINGS = 25;
const WITHHELD = "“Show work” gives the statement to those who may see it.";

const CHANGES: Record<Recommendation["change"], { readonly title: string; readonly caveat: string }> = {
  index: {
    title: "Recommended index, not created",
    caveat: "The gain is not measured: a read-only session cannot plan with an index that does not exist.",
  },
  rewrite: {
    title: "Recommended rewrite, not run",
    caveat: "Check that it gives the same rows before you use it.",
  },
};

/** What a database workflow made besides its claims: recommendations, a draft and findings. */
export function productParts({ run, state }: StoredRun, answer: Answer, { sharedCopy = false } = {}): Part[] {
  // Someone whom a policy binds may be reading the thread, and is never shown stored SQL.
  const isPrivate = run.command.place.direct || (audienceFor(run.command, state) === "asker" && !sharedCopy);
  const showSql = isPrivate || !readsCovered(run.command, state);
  // An open offer shows the draft itself, beside its button.
  const isOffered = !sharedCopy && grantOf(state)?.status.is === "open";
  const statements = statementParts({ ...answer, draft: isOffered ? null : answer.draft });
  return [
    ...statements.map((part): Part =>
      part.kind === "code" && !showSql ? { kind: "list", title: part.title, items: [WITHHELD] } : part,
    ),
    ...findingParts(answer, MOST_FINDINGS),
  ];
}

export function statementParts({ recommendations, draft, cited }: Answer): Part[] {
  const footnoteOf = (name: string) => `[${cited.findIndex((read) => read.name === name) + 1}]`;
  return [
    ...recommendations.flatMap(({ change, statement, rationale, evidence }): Part[] => [
      { kind: "code", title: CHANGES[change].title, code: statement },
      { kind: "text", text: `${rationale} ${evidence.map(footnoteOf).join("")} ${CHANGES[change].caveat}` },
    ]),
    ...(draft ? [{ kind: "code", title: "The draft, untried when it was written", code: draft.sql } as const] : []),
  ];
}

export function findingParts({ findings, cited }: Answer, most = Infinity): Part[] {
  if (!findings) return [];
  const hidden = findings.length - most;
  const items = [
    ...findings.slice(0, most).map(({ text }) => text),
    ...(hidden > 0 ? [`“Show work” has ${countOf(hidden, "more finding")}.`] : []),
  ];
  const skipped = skippedChecks(cited);
  const nothing = skipped.length > 0 ? "Nothing stands out in the checks that ran." : "Nothing stands out.";
  return [
    { kind: "list", title: "Found in the counts", items: items.length > 0 ? items : [nothing] },
    ...(skipped.length > 0 ? [{ kind: "list", title: "Not checked", items: skipped } as const] : []),
  ];
}
