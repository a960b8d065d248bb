/** @import { Button, Message } from "../../../messages/message.ts" */
import { sendPress } from "./api.js";
import { announce, arrange, byId, element, problemNotice } from "./dom.js";
import { renderPart } from "./parts.js";
import { timelineView } from "./timeline-view.js";

/**
 * One of Footnote's messages, with the private reply to its last pressed button, and its run's timeline.
 *
 * @param {{ id: string, runId: string | null }} entry
 * @param {{ thread: string, onExpectMore: () => void }} conversation
 */
export function messageView({ id, runId }, { thread, onExpectMore }) {
  const root = element("article", { className: "message", ariaLabel: "Footnote" });
  const aside = element("section", { className: "reply", hidden: true });
  const timeline = runId === null ? null : timelineView(runId, () => root.ariaBusy === "true");
  /** By their JSON, so that an update leaves alone what it does not change, such as a focused Stop button. */
  let rendered = /** @type {Map<string, HTMLElement>} */ (new Map());
  /** @type {HTMLButtonElement | null} */
  let opener = null;

  function closeReply() {
    if (opener) opener.ariaExpanded = "false";
    opener = null;
    aside.hidden = true;
  }

  /**
   * @param {Button} button
   * @param {HTMLButtonElement} pressed
   * @param {import("./parts.js").Entered} [entered]
   */
  async function press(button, pressed, entered) {
    if (pressed === opener && !entered?.values) return closeReply();
    try {
      const reply = await sendPress({ thread, button: button.id, ...entered });
      closeReply();
      if (!reply) return onExpectMore();
      aside.replaceChildren(
        ...reply.parts.map((part) => renderPart(part, { scope: `${id}-reply`, onPress, onFootnote })),
      );
      aside.ariaLabel = reply.summary;
      opener = pressed;
      opener.ariaExpanded = "true";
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
    const hadFocus = root.contains(document.activeElement);
    arrange(root, [...rendered.values(), ...(timeline ? [timeline.toggle, aside, timeline.panel] : [aside])]);
    if (hadFocus && !root.contains(document.activeElement)) byId("question", HTMLElement).focus();
    root.ariaBusy = String(parts.some(({ kind }) => kind === "progress"));
    return [...rendered.keys()].join() !== [...before.keys()].join();
  }

  return { root, show };
}
