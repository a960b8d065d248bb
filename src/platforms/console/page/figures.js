/** @import { ChartPart, TablePart } from "../../../messages/message.ts" */
import { pictureUrl } from "./api.js";
import { element } from "./dom.js";

/** @param {TablePart} table */
export function renderTable({ columns, rows, totalRows }) {
  const head = columns.map(({ label, align }) => element("th", { scope: "col", className: align }, label));
  const body = rows.map((row) =>
    element("tr", {}, ...row.map((cell, index) => element("td", { className: columns[index]?.align ?? "left" }, cell))),
  );
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...body));
  const name = `Table of ${columns.map(({ label }) => label).join(", ")}`;
  const [shown, total] = [rows.length, totalRows].map((count) => count.toLocaleString("en-US"));
  return element(
    "figure",
    { className: "table" },
    element("div", { className: "scrolls", tabIndex: 0, role: "region", ariaLabel: name }, table),
    rows.length < totalRows ? element("figcaption", {}, `The first ${shown} of ${total} rows.`) : null,
  );
}

/** @param {ChartPart} chart */
export function renderChart({ image, title, alt, fallback }) {
  const picture = element("img", { src: pictureUrl(image), alt });
  const table = renderTable(fallback);
  table.hidden = true;
  const toggle = element("button", { type: "button", className: "quiet" }, "Show as table");
  toggle.addEventListener("click", () => {
    [picture.hidden, table.hidden] = [table.hidden, picture.hidden];
    toggle.textContent = table.hidden ? "Show as table" : "Show as chart";
  });
  const save = element("a", { className: "quiet", href: picture.src, download: `${title}.png` }, "Save PNG");
  const tools = element("div", { className: "tools" }, toggle, save);

  picture.addEventListener("error", () => {
    picture.remove();
    table.hidden = false;
    tools.replaceChildren("The chart could not be loaded, so these are its rows.");
  });
  return element("figure", { className: "chart", ariaLabel: title }, picture, table, tools);
}
