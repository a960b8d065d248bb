/** @import { Button, CitedClaim, Part } from "../../../messages/message.ts" */
import { element } from "./dom.js";
import { renderChart, renderTable } from "./figures.js";
import { renderForm } from "./form.js";
import { thumbFor } from "./thumb.js";

/** @typedef {{ text?: string, values?: Record<string, string> }} Entered */

/**
 * @typedef {object} Surroundings
 * @property {string} scope Keeps this message's footnote ids apart from every other's.
 * @property {() => void} onFootnote For a mark whose footnote is not on the page.
 * @property {(button: Button, pressed: HTMLButtonElement, entered?: Entered) => void} onPress
 */

/**
 * @param {Part} part
 * @param {Surroundings} surroundings
 * @returns {HTMLElement}
 */
export function renderPart(part, { scope, onPress, onFootnote }) {
  switch (part.kind) {
    case "progress": {
      const now = element("li", { className: "now" }, part.now);
      const checklist = (part.checklist ?? []).map(({ text, state, nested }) =>
        element("li", { className: `${state}${nested ? " nested" : ""}` }, text),
      );
      return element("ol", { className: "progress" }, ...part.done.map(item), ...checklist, now);
    }
    case "claims":
      return element(
        "div",
        { className: "claims" },
        ...part.claims.map((claim) => renderClaim(claim, scope, onFootnote)),
      );
    case "text":
      return element(part.heading ? "h2" : "p", { className: "text", dir: "auto" }, part.text);
    case "list": {
      const items = element("ul", {}, ...part.items.map(item));
      return element("div", { className: "list" }, element("p", {}, part.title), items);
    }
    case "notice":
      return element("p", { className: `notice ${part.tone}`, role: "note", ariaLabel: part.tone }, part.text);
    case "headline":
      return element("p", { className: "headline" }, element("span", {}, part.label), element("b", {}, part.value));
    case "chart":
      return renderChart(part);
    case "table":
      return renderTable(part);
    case "footnotes": {
      const notes = part.notes.map(({ number, text }) =>
        element("li", { id: noteId(scope, number), tabIndex: -1 }, element("b", {}, String(number)), " ", text),
      );
      return element("ol", { className: "footnotes", ariaLabel: "Footnotes" }, ...notes);
    }
    case "reading": {
      const sentences = part.lines.map((line) => (/[.!?…]$/.test(line) ? line : `${line}.`));
      return element("p", { className: "reading" }, element("b", {}, "Read as"), " ", sentences.join(" "));
    }
    case "code": {
      const code = element("pre", {}, element("code", {}, part.code));
      return element("figure", { className: "code" }, element("figcaption", {}, part.title), code);
    }
    case "link":
      return element("p", {}, element("a", { className: "link", href: part.url, rel: "noreferrer" }, part.label));
    case "buttons": {
      const box = part.field && element("textarea", { maxLength: part.field.longest, rows: 3, dir: "auto" });
      const form = part.form && renderForm(part.form);
      const buttons = part.buttons.map((button) =>
        renderButton(button, (_, made) => onPress(button, made, { text: box?.value, values: form?.values() })),
      );
      const label = part.field && box ? element("label", {}, part.field.label, box) : null;
      return element("div", { className: "buttons" }, label, ...(form?.labels ?? []), ...buttons);
    }
    case "footer":
      return element("p", { className: "footer" }, part.text);
  }
}

/** @param {string} text */
function item(text) {
  return element("li", {}, text);
}

/**
 * @param {string} scope
 * @param {number} number
 */
function noteId(scope, number) {
  return `note-${scope}-${number}`;
}

/**
 * @param {CitedClaim} claim
 * @param {string} scope
 * @param {Surroundings["onFootnote"]} onFootnote
 */
function renderClaim({ text, footnotes }, scope, onFootnote) {
  const links = footnotes.map((number) => {
    const id = noteId(scope, number);
    const link = element("a", { href: `#${id}`, ariaLabel: `Footnote ${number}` }, String(number));
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const note = document.getElementById(id);
      if (note) note.focus();
      else onFootnote();
    });
    return link;
  });
  return element("p", { dir: "auto" }, text, links.length > 0 ? element("sup", {}, ...links) : null);
}

/**
 * @param {Button} button
 * @param {Surroundings["onPress"]} onPress
 */
function renderButton(button, onPress) {
  const made = element(
    "button",
    { type: "button", className: button.thumb ? "quiet" : (button.style ?? ""), value: button.id },
    thumbFor(button.label) ?? button.label,
  );
  made.addEventListener("click", () => onPress(button, made));
  return made;
}
