import { hasAttached } from "./attach.js";
import { byId, element } from "./dom.js";

const MOST_STARTERS = 6;
const MOST_NEXT = 2;

/**
 * The question box, and the suggestions that stand in for typing.
 *
 * @param {(text: string) => void} ask
 */
export function openComposer(ask) {
  const form = byId("composer", HTMLFormElement);
  const box = byId("question", HTMLTextAreaElement);
  const tooLong = byId("too-long", HTMLElement);
  let offered = "";
  let longest = Infinity;

  function fit() {
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight}px`;
  }

  /** On a touch screen, focus would raise a keyboard over the answer. */
  function focus() {
    if (!matchMedia("(pointer: coarse)").matches) box.focus();
  }

  /** @param {string} text */
  function suggestion(text) {
    const button = element("button", { type: "button" }, text);
    button.addEventListener("click", () => {
      focus();
      ask(text);
    });
    return element("li", {}, button);
  }

  box.addEventListener("input", fit);
  box.addEventListener("keydown", (event) => {
    // Enter also picks a candidate in an input method, which Safari reports only through the key code.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = box.value.trim();
    const { length } = Array.from(text);
    const [has, most] = [length, longest].map((count) => count.toLocaleString("en-US"));
    tooLong.textContent =
      length > longest ? `The question has ${has} characters, and the limit is ${most}. Shorten it.` : "";
    if (length > longest) return;
    box.value = "";
    fit();
    focus();
    if (text || hasAttached()) ask(text);
  });

  return {
    focus,

    /** @param {number} characters */
    limitTo(characters) {
      longest = characters;
    },

    /**
     * @param {readonly string[]} suggestions
     * @param {readonly string[]} asked
     */
    offer(suggestions, asked) {
      box.placeholder = asked.length > 0 ? "Ask a follow-up" : "Ask a question";
      const offer = JSON.stringify([suggestions, asked]);
      if (offer === offered) return;
      offered = offer;
      const next = asked.length > 0 ? suggestions.filter((text) => !asked.includes(text)) : [];
      byId("starters", HTMLElement).replaceChildren(...suggestions.slice(0, MOST_STARTERS).map(suggestion));
      byId("next", HTMLElement).replaceChildren(...next.slice(0, MOST_NEXT).map(suggestion));
    },
  };
}
