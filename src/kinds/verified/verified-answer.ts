import { shorten } from "../../core/text.ts";
import type { Fact } from "../../facts/fact.ts";
import { type VerifiedRow, verifiedOn } from "../../ledger/verified-answers.ts";
import type { Session } from "../../ledger/session.ts";
import type { Person } from "../../runs/place.ts";
import type { SavedQuery } from "../schedule/schedule.ts";

const LONGEST_LABEL = 140;

/** A question, and the query that an admin says answers it. It holds no rows. This is a released format. */
export interface Verification extends SavedQuery {
  readonly question: string;
  /** Those of the answer that can be asked again, with no result named, and the language that they were worded in. */
  readonly facts?: readonly Fact[];
  readonly language?: string;
  readonly by: Pick<Person, "id" | "name">;
  /** The ISO instant at which it was verified. */
  readonly at: string;
  /** The ISO instant that the question's "today" was reckoned from. */
  readonly askedAt: string;
  /** The answer was not for everyone, so its question is shown to nobody else. */
  readonly isPrivate: boolean;
  /** The hash of the source's policies at the time. */
  readonly policies: string;
  /** The query's dates will part from the question's, so it is only ever an example. */
  readonly isDated: boolean;
}

export type VerifiedAnswer = Verification & Omit<VerifiedRow<Verification>, "body">;

export function verifiedAnswerOf({ body, ...row }: VerifiedRow<Verification>): VerifiedAnswer {
  return { ...body, ...row };
}

/** A source's verified answers, oldest first, with those that are set aside. */
export async function verifiedAnswers(session: Session, source: string): Promise<VerifiedAnswer[]> {
  return (await verifiedOn<Verification>(session, source)).map(verifiedAnswerOf);
}

/** What to call it in a list. The words of a private question are for its verifier alone. */
export function labelOf({ question, title, isPrivate, personal }: VerifiedAnswer, isVerifier: boolean): string {
  if (isPrivate && !isVerifier) return personal ? "A private question" : `A private question: ${title}`;
  return shorten(question.replace(/\s+/g, " "), LONGEST_LABEL);
}
