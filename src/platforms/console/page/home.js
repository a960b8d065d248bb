import { fetchHome } from "./api.js";
import { byId, problemNotice } from "./dom.js";
import { messageView } from "./message-view.js";

const home = byId("home", HTMLElement);

export const isAtHome = () => new URLSearchParams(location.search).has("home");

/**
 * Shows the home if the address names it, and else takes it away. It is read afresh each time, and never stored.
 *
 * @param {string} thread Where its buttons count as pressed.
 */
export async function showHome(thread) {
  home.hidden = !isAtHome();
  byId("home-link", HTMLElement).ariaCurrent = home.hidden ? null : "page";
  const view = messageView({ id: "home", runId: null }, { thread, onExpectMore() {}, onChosen() {} });
  home.replaceChildren(view.root);
  if (home.hidden) return;
  try {
    for (let patient = false; view.root.isConnected; patient = true) {
      const { message, checking } = await fetchHome(patient);
      view.show(message);
      if (!checking) return;
    }
  } catch (error) {
    view.root.prepend(problemNotice(error));
  }
}
