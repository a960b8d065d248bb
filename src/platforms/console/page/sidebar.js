/** @import { About, ThreadSummary } from "../protocol.ts" */
import { byId, element } from "./dom.js";
import { isAtHome } from "./home.js";

/**
 * @param {readonly ThreadSummary[]} threads
 * @param {string} current
 */
export function showThreads(threads, current) {
  const list = byId("threads", HTMLElement);
  const focused = list.querySelector("a:focus")?.id;
  const days = threads.map(({ askedAt, postedAt = "" }) => dayOf(new Date(postedAt > askedAt ? postedAt : askedAt)));
  list.replaceChildren(
    ...threads.flatMap(({ id, title, postedAt }, index) => {
      const ariaCurrent = id === current ? "page" : null;
      const link = element("a", { id: `thread-${id}`, href: `/?thread=${id}`, title, ariaCurrent, dir: "auto" }, title);
      if (postedAt && id === current) localStorage.setItem(`seen ${id}`, postedAt);
      if (postedAt && postedAt !== localStorage.getItem(`seen ${id}`))
        link.prepend(element("b", { className: "new" }, "New"), " ");
      return days[index] === days[index - 1] ? [link] : [element("h2", {}, days[index] ?? ""), link];
    }),
  );
  if (focused) document.getElementById(focused)?.focus();

  const title = isAtHome() ? "Home" : threads.find(({ id }) => id === current)?.title;
  byId("title", HTMLElement).textContent = title ?? "New thread";
  document.title = title ? `${title} · Footnote` : "Footnote";
}

/** @param {About} about */
export function showAbout({ sources, model, user }) {
  const names = sources.map(({ name }) => name);
  const madeUp = sources.some((source) => source.madeUp);
  const modelName = model?.slice(model.indexOf(":") + 1) ?? "None: plain questions only";
  const facts = { Data: names.join(", "), Model: modelName, ...(user && { User: user }) };
  byId("about", HTMLElement).replaceChildren(
    ...Object.entries(facts).flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]),
  );
  byId("made-up", HTMLElement).hidden = !madeUp;
  byId("invitation", HTMLElement).textContent = madeUp
    ? "This is a made-up shop, with orders up to today. Ask in plain words."
    : `Ask about ${new Intl.ListFormat("en", { type: "disjunction" }).format(names)} in plain words. Footnote only reads.`;
}

/**
 * At phone width the threads take the conversation's place.
 *
 * @param {boolean} open
 */
export function setMenu(open) {
  byId("menu", HTMLElement).ariaExpanded = String(open);
}

/** @param {Date} date */
function dayOf(date) {
  if (date.toDateString() === new Date().toDateString()) return "Today";
  return date.toLocaleDateString("en-GB", { dateStyle: "medium" });
}
