import { fetchTimeline } from "./api.js";
import { element, problemNotice } from "./dom.js";

const REFRESH_MS = 1_000;

/**
 * A button and the panel that it opens. While `isLive` holds, an open panel keeps itself current.
 *
 * @param {string} runId
 * @param {() => boolean} isLive
 */
export function timelineView(runId, isLive) {
  const toggle = element("button", { type: "button", className: "quiet", ariaExpanded: "false" }, "Timeline");
  const panel = element("section", { className: "timeline", ariaLabel: "Timeline", hidden: true });
  let timer = 0;

  async function refresh() {
    const again = isLive();
    const content = await fetchTimeline(runId).then(renderSteps, problemNotice);
    panel.replaceChildren(content, element("p", { className: "footer" }, runId));
    clearTimeout(timer);
    if (again && panel.isConnected && !panel.hidden) timer = setTimeout(() => void refresh(), REFRESH_MS);
  }

  toggle.addEventListener("click", () => {
    panel.hidden = !panel.hidden;
    toggle.ariaExpanded = String(!panel.hidden);
    if (!panel.hidden) void refresh().then(() => panel.scrollIntoView({ block: "nearest" }));
  });
  return { toggle, panel, refresh: () => void (panel.hidden ? panel.replaceChildren() : refresh()) };
}

/** @param {import("../protocol.ts").Timeline} timeline */
function renderSteps({ steps }) {
  if (steps.length === 0) return element("p", {}, "Nothing has happened yet.");
  const items = steps.map(({ after, text }) => element("li", {}, element("b", {}, after), element("span", {}, text)));
  return element("ol", {}, ...items);
}
