/** @import { ThreadSummary, Update } from "../protocol.ts" */
import { follow } from "./api.js";
import { openComposer } from "./composer.js";
import { openConversation } from "./conversation.js";
import { byId } from "./dom.js";
import { showHome } from "./home.js";
import { setMenu, showAbout, showThreads } from "./sidebar.js";

const CONNECTION_LOST = "The connection is lost. Reconnecting… Check that footnote demo is still running.";

const menu = byId("menu", HTMLElement);
/** @type {readonly string[]} */
let suggestions = [];
/** @type {readonly ThreadSummary[]} */
let threads = [];

const composer = openComposer((text) => {
  const { conversation } = current;
  history.replaceState(null, "", `/?thread=${conversation.thread}`);
  void showHome(conversation.thread);
  conversation.ask(text);
  composer.offer(suggestions, conversation.asked());
});
let current = openThread();

/** The thread that the address names, or a new one. */
function openThread() {
  const named = new URLSearchParams(location.search).get("thread") ?? "";
  const conversation = openConversation(/^[\w-]{1,64}$/.test(named) ? named : crypto.randomUUID(), composer.focus);
  void showHome(conversation.thread);
  showThreads(threads, conversation.thread);
  composer.offer(suggestions, []);
  const close = follow(conversation.thread, {
    onUpdate(update) {
      apply(update, conversation);
      composer.offer(suggestions, conversation.asked());
    },
    onConnection: (connected) => showBanner(connected ? null : CONNECTION_LOST),
  });
  return { conversation, close };
}

/**
 * @param {Update} update
 * @param {ReturnType<typeof openConversation>} conversation
 */
function apply(update, conversation) {
  switch (update.kind) {
    case "about":
      composer.limitTo(update.longestQuestion);
      return showAbout(update.about);
    case "thumbs":
      return conversation.showThumbs(update.thumbs);
    case "suggestions":
      suggestions = update.questions;
      return;
    case "threads":
      threads = update.threads;
      return showThreads(threads, conversation.thread);
    case "entries":
      return conversation.update(update);
    case "trouble":
      return showBanner(update.message && `${update.message}. Trying again…`);
  }
}

/** @param {string | null} text */
function showBanner(text) {
  const banner = byId("banner", HTMLElement);
  // Writing an alert's text again would have it read out again.
  if (banner.textContent !== (text ?? "")) banner.textContent = text;
}

function navigate() {
  current.close();
  setMenu(false);
  current = openThread();
  composer.focus();
}

addEventListener("popstate", navigate);
byId("sidebar", HTMLElement).addEventListener("click", (event) => {
  if (!(event.target instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (event.target.href !== location.href) history.pushState(null, "", event.target.href);
  navigate();
});
byId("skip", HTMLElement).addEventListener("click", (event) => {
  event.preventDefault();
  setMenu(false);
  byId("question", HTMLElement).focus();
});
menu.addEventListener("click", () => setMenu(menu.ariaExpanded !== "true"));
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || menu.ariaExpanded !== "true") return;
  setMenu(false);
  menu.focus();
});
