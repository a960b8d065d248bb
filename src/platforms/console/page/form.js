/** @import { FormField } from "../../../core/form.ts" */
import { element } from "./dom.js";

/** @param {readonly FormField[]} fields */
export function renderForm(fields) {
  const boxes = fields.map(boxFor);
  return {
    labels: fields.map(({ label }, at) => element("label", { dir: "auto" }, label, boxes[at] ?? null)),
    values: () => Object.fromEntries(boxes.map((box, at) => [`form${at}`, valueOf(box)])),
  };
}

/** @param {FormField} field */
function boxFor({ options, multiple = false, initial = "" }) {
  if (!options) return element("input", { type: "text", value: initial, autocomplete: "off", dir: "auto" });
  const chosen = initial.split(",");
  const items = options.map((label, at) =>
    element("option", { value: String(at), selected: chosen.includes(String(at)) }, label),
  );
  return element("select", { multiple }, multiple ? null : element("option", { value: "" }), ...items);
}

/** @param {HTMLInputElement | HTMLSelectElement} box */
function valueOf(box) {
  return box instanceof HTMLSelectElement ? [...box.selectedOptions].map(({ value }) => value).join() : box.value;
}
