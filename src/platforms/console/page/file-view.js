/** @import { Entry } from "../protocol.ts" */
import { element } from "./dom.js";

/** @param {Extract<Entry, { kind: "file" }>} entry */
export function fileView({ file, comment, of }) {
  const link = element(
    "a",
    { className: "download", href: `/api/file?id=${encodeURIComponent(file.id)}`, download: file.name },
    element("b", {}, file.name),
    element("span", {}, `Download, ${size(file.bytes)}`),
  );
  const words = comment === "" ? null : element("p", { className: "text", dir: "auto" }, comment);
  return { of, root: element("article", { className: "message", ariaLabel: "Footnote" }, words, link) };
}

/** @param {number} bytes */
function size(bytes) {
  return bytes < 1_000_000 ? `${Math.ceil(bytes / 1_000)} kB` : `${(bytes / 1_000_000).toFixed(1)} MB`;
}
