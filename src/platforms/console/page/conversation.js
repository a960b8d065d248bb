/** @import { Entry, Update } from "../protocol.ts" */
import { takeAttached } from "./attach.js";
import { announce, arrange, byId } from "./dom.js";
import { fileView } from "./file-view.js";
import { messageView } from "./message-view.js";
import { questionView } from "./question-view.js";
import { followLatest } from "./scrolling.js";

/**
 * Puts a thread on the page, in place of the one that was there.
 *
 * @param {string} thread
 * @param {() => void} onChosen
 */
export function openConversation(thread, onChosen) {
  const list = byId("entries", HTMLElement);
  /** @type {Map<string, ReturnType<typeof questionView>>} */
  const questions = new Map();
  /** @type {Map<string, ReturnType<typeof messageView>>} */
  const messages = new Map();
  /** @type {Map<string, ReturnType<typeof fileView>>} */
  const files = new Map();
  /** @type {Set<string>} Asked on this page, and not yet seen on the ledger. */
  const pending = new Set();
  /** @type {readonly string[] | null} */
  let order = null;

  function draw() {
    const ids = [...(order ?? []), ...pending];
    for (const [id, { of }] of files) {
      const answer = ids.findLast((other) => of !== undefined && messages.get(other)?.runId === of);
      if (answer && ids.includes(id)) ids.splice(ids.indexOf(answer) + 1, 0, ...ids.splice(ids.indexOf(id), 1));
    }
    arrange(
      list,
      ids.flatMap((id) => (questions.get(id) ?? messages.get(id) ?? files.get(id))?.root ?? []),
    );
    byId("welcome", HTMLElement).hidden = ids.length > 0 || order === null;
  }

  /** @param {Entry} entry */
  function take(entry) {
    const { id } = entry;
    pending.delete(id);
    if (entry.kind === "question") {
      const view = questions.get(id) ?? questionView({ id, thread, text: entry.text }, { names: entry.files });
      questions.set(id, view);
      view.confirm(entry.received);
    } else if (entry.kind === "file") {
      if (files.has(id)) return;
      const view = fileView(entry);
      files.set(id, view);
      if (order === null) return;
      announce(`${entry.file.name} is ready to download.`);
      queueMicrotask(() => view.root.scrollIntoView({ block: "nearest" }));
    } else {
      const view = messages.get(id) ?? messageView(entry, { thread, onExpectMore: followLatest, onChosen });
      messages.set(id, view);
      files.delete(id);
      const changed = view.show(entry.message);
      if (changed && order !== null) announce(entry.message.summary);
    }
  }

  byId("cut", HTMLElement).hidden = true;
  draw();
  followLatest();

  return {
    thread,
    asked: () => [...questions.values()].map(({ text }) => text),

    /** @param {string} text */
    ask(text) {
      const id = crypto.randomUUID();
      const view = questionView({ id, thread, text }, { files: takeAttached() });
      questions.set(id, view);
      pending.add(id);
      draw();
      followLatest();
      void view.send();
    },

    /** @param {Readonly<Record<string, string>>} thumbs */
    showThumbs(thumbs) {
      for (const view of messages.values()) view.showThumb(thumbs[view.runId ?? ""]);
    },

    /** @param {Extract<Update, { kind: "entries" }>} update */
    update(update) {
      update.changed.forEach(take);
      order = update.order;
      byId("cut", HTMLElement).hidden = !update.cut;
      draw();
    },
  };
}
