/** @import { Button, Message } from "../../../messages/message.ts" */
import { sendPress } from "./api.js";
import { announce, arrange, byId, element, problemNotice } from "./dom.js";
import { renderPart } from "./parts.js";
import { timelineView } from "./timeline-view.js";

/**
 * One of Footnote's messages, with the private reply to its last pressed button, and its run's timeline.
 *
 * @param {{ id: string, runId: string | null }} entry
 * @param {{ thread: string, onExpectMore: () => void, onChosen: () => void }} conversation
 */
export function messageView({ id, runId }, { thread, onExpectMore, onChosen }) {
  const root = element("article", { className: "message", ariaLabel: "Footnote", tabIndex: -1 });
  const aside = element("section", { className: "reply", hidden: true });
  const timeline = runId === null ? null : timelineView(runId, () => root.ariaBusy === "true");
  /** By their JSON, so that an update leaves alone what it does not change, such as a focused Stop button. */
  let rendered = /** @type {Map<string, HTMLElement>} */ (new Map());
  /** @type {HTMLButtonElement | null} */
  let opener = null;
  /** @type {string | undefined} */
  let thumb;

  function closeReply() {
    if (opener?.ariaExpanded) opener.ariaExpanded = "false";
    opener = null;
    aside.hidden = true;
  }

  /**
   * @param {Button} button
   * @param {HTMLButtonElement} pressed
   * @param {import("./parts.js").Entered} [entered]
   */
  async function press(button, pressed, entered) {
    if (pressed === opener && !button.thumb && !entered?.values) return closeReply();
    try {
      const isChoice = button.id.startsWith("choose:");
      const entry = aside.contains(pressed) ? undefined : id;
      const reply = await sendPress({
        thread,
        button: button.id,
        ...entered,
        entry,
        said: isChoice ? button.label : undefined,
      });
      closeReply();
      if (isChoice) onChosen();
      // A file comes under its own answer, wherever that is.
      if (!reply) return /^(?:download|approve):/.test(button.id) ? undefined : onExpectMore();
      if (reply.replaces && entry !== undefined && runId === null) {
        show(reply);
        announce(reply.summary);
        root.focus({ preventScroll: true });
        root.firstElementChild?.scrollIntoView({ block: "nearest" });
        return;
      }
      aside.replaceChildren(
        ...reply.parts.map((part) => renderPart(part, { scope: `${id}-reply`, onPress, onFootnote })),
      );
      aside.ariaLabel = reply.summary;
      opener = pressed;
      if (!button.thumb) opener.ariaExpanded = "true";
      announce(reply.summary);
    } catch (error) {
      closeReply();
      aside.replaceChildren(problemNotice(error));
    }
    aside.hidden = false;
    aside.querySelector("textarea")?.focus();
    aside.scrollIntoView({ block: "nearest" });
  }

  /** @type {import("./parts.js").Surroundings["onPress"]} */
  const onPress = (button, pressed, entered) => void press(button, pressed, entered);

  /** The footnotes are behind "Show work". */
  function onFootnote() {
    const showWork = root.querySelector('button[value^="work:"]');
    if (showWork instanceof HTMLButtonElement && showWork !== opener) showWork.click();
  }

  /**
   * Returns whether anything changed.
   *
   * @param {Message} message
   */
  function show({ parts }) {
    const before = rendered;
    rendered = new Map();
    for (const [index, part] of parts.entries()) {
      const key = `${index} ${JSON.stringify(part)}`;
      rendered.set(key, before.get(key) ?? renderPart(part, { scope: id, onPress, onFootnote }));
    }
    const isChanged = [...rendered.keys()].join() !== [...before.keys()].join();
    // What its buttons had opened may quote an answer that has just been retracted.
    if (isChanged && !parts.some(({ kind }) => kind === "buttons")) {
      if (opener?.value.startsWith("work:")) closeReply();
      timeline?.refresh();
    }
    const hadFocus = root.contains(document.activeElement);
    arrange(root, [...rendered.values(), ...(timeline ? [timeline.toggle, aside, timeline.panel] : [aside])]);
    if (hadFocus && !root.contains(document.activeElement)) byId("question", HTMLElement).focus();
    root.ariaBusy = String(parts.some(({ kind }) => kind === "progress"));
    showThumb(thumb);
    return isChanged;
  }

  /** @param {string | undefined} direction */
  function showThumb(direction) {
    thumb = direction;
    for (const icon of root.querySelectorAll(".thumb"))
      icon.parentElement?.setAttribute("aria-pressed", String(icon.classList.contains(direction ?? "none")));
  }

  return { root, runId, show, showThumb };
}
