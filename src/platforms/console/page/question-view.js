import { sendQuestion } from "./api.js";
import { byId, element, problemNotice } from "./dom.js";

/**
 * A question that the person asked. Until it is received it can be sent again, and its id makes that safe.
 *
 * @param {{ id: string, thread: string, text: string }} question
 * @param {{ names?: readonly string[], files?: readonly File[] }} attached
 */
export function questionView(question, { files = [], names = files.map(({ name }) => name) } = {}) {
  const labels = names.map((name) => element("span", { className: "attachment" }, name));
  const bubble = element("p", { className: "bubble", dir: "auto" }, ...labels, question.text);
  const root = element("article", { className: "question", ariaLabel: "You" }, bubble);
  /** @type {"unsent" | "sending" | "received"} */
  let state = "unsent";

  async function send() {
    state = "sending";
    root.replaceChildren(bubble);
    await sendQuestion(question, files).then(() => confirm(true), fail);
  }

  /** @param {unknown} reason */
  function fail(reason) {
    if (state === "received") return;
    state = "unsent";
    const again = element("button", { type: "button" }, "Send again");
    again.addEventListener("click", () => {
      byId("question", HTMLElement).focus();
      void send();
    });
    root.replaceChildren(bubble, element("div", { className: "unsent" }, problemNotice(reason), again));
  }

  /** @param {boolean} received */
  function confirm(received) {
    if (received) {
      state = "received";
      root.lastElementChild?.closest(".unsent")?.remove();
    } else if (state === "unsent") {
      fail("This question has not been received.");
    }
  }

  return { root, text: question.text, send, confirm };
}
