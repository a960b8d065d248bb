import type { Offer } from "../../agent/hand-over-events.ts";
import { listOf } from "../../core/text.ts";
import { button, styledButton } from "../../messages/buttons.ts";
import { type Button, info, type Part, warning } from "../../messages/message.ts";
import { moment, nameOf } from "../../messages/wording.ts";
import { awaitsAutoRun, type Grant, grantOf } from "../../runs/grant-state.ts";
import type { StoredRun } from "../../runs/stored-run.ts";
import { HAND_OVER_BOUNDS } from "./bounds.ts";
import { whyNoOffer } from "./make-offer.ts";

const TITLES: Record<Offer["kind"], string> = {
  wider: "There is more to have. “Run in full” sends every row of this as a file:",
  "too-much": "This was too slow or too large for an ordinary read. “Run in full” gives it more room:",
  own: "“Run in full” reads this again and sends it as a file:",
  draft: "This draft has not been run. “Run in full” sends its rows as a file:",
};

/** What is said of an offer, and the buttons that decide it. */
export interface OfferView {
  readonly parts: readonly Part[];
  readonly buttons: readonly Button[];
}

export const NO_OFFER: OfferView = { parts: [], buttons: [] };

/** What can be run in full, or who decided what about it and what came of that. */
export function offerView(stored: StoredRun, { showSql }: { showSql: boolean }): OfferView {
  const grant = grantOf(stored.state);
  if (!grant) return { ...NO_OFFER, parts: whyNoOffer(stored).map(info) };
  const { status } = grant;
  if (awaitsAutoRun(grant)) return { parts: [info("Auto-run is running it in full…")], buttons: [] };
  if (status.is === "open") return openOffer(stored, grant, showSql);
  if (status.is === "dismissed") {
    return {
      parts: [info(`${nameOf(status.by)} dismissed running it in full.`)],
      buttons: [button("restore", stored.run.id, "Undo")],
    };
  }
  const who = status.by ? `${nameOf(status.by)} approved running it in full.` : "Auto-run approved running it in full.";
  if (!status.outcome)
    return { parts: [info(`${who} It is under way…`)], buttons: [button("stop", status.handOver, "Stop")] };
  const { done, outcome } = status.outcome;
  return { parts: [(done ? info : warning)(`${who} ${outcome}`)], buttons: [] };
}

/** The switch is offered where it would have spared, or did not spare, the press of “Run in full”. */
export function autoRunButtons({ run, state }: StoredRun): Button[] {
  const grant = grantOf(state);
  if (grant?.status.is !== "open" || grant.offer.approvers || grant.offer.kind === "draft") return [];
  return [
    run.command.autoRun
      ? button("auto-off", run.id, "Turn auto-run off")
      : button("auto-on", run.id, "Turn auto-run on"),
  ];
}

function openOffer({ run }: StoredRun, { offer, expiresAt }: Grant, showSql: boolean): OfferView {
  const { autoRun, timeZone, place } = run.command;
  const { rows, size, time } = HAND_OVER_BOUNDS;
  const reasons = offer.gate?.reasons.map(({ text }) => text) ?? [];
  const heldBack =
    offer.approvers && autoRun && offer.kind !== "draft" ? ["this source needs a second person's approval"] : reasons;
  const described =
    offer.reading.length > 0 ? offer.reading : ["“Review” shows the statement to those who may see it."];
  const approver = offer.approvers
    ? [
        `A member of ${offer.approvers} other than the asker must approve${place.direct ? ", so ask in a channel" : ""}.`,
      ]
    : [];
  const terms = [
    offer.estimate,
    `It stays read-only, and is refused past ${rows}, ${size} or ${time}.`,
    ...approver,
    `Open until ${moment(new Date(expiresAt).toISOString(), timeZone)}.`,
  ];
  return {
    parts: [
      showSql
        ? { kind: "code", title: TITLES[offer.kind], code: offer.expanded ?? offer.sql }
        : { kind: "list", title: TITLES[offer.kind], items: described },
      ...(heldBack.length > 0 ? [info(`Auto-run held back because ${listOf(heldBack)}.`)] : []),
      info(terms.join(" ")),
    ],
    buttons: [
      styledButton("approve", run.id, "Run in full", "primary"),
      button("dismiss", run.id, "Dismiss"),
      ...(showSql ? [] : [button("review", run.id, "Review")]),
    ],
  };
}
