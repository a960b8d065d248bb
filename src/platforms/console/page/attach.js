import { announce, byId, element } from "./dom.js";

/** Of one question's files together. The server has the same limit. */
const MOST_BYTES = 50 * 1024 * 1024;

const input = byId("file-input", HTMLInputElement);
/** @type {File[]} */
let chosen = [];

/** @param {File[]} files */
function show(files) {
  chosen = files;
  byId("attached", HTMLElement).replaceChildren(
    ...files.map((file) => {
      const remove = element("button", { type: "button", ariaLabel: `Remove ${file.name}` }, "×");
      remove.addEventListener("click", () => {
        show(chosen.filter((other) => other !== file));
        byId("question", HTMLElement).focus();
      });
      return element("li", {}, element("span", {}, file.name), remove);
    }),
  );
}

/** @param {FileList | null | undefined} list */
function add(list) {
  const files = Array.from(list ?? []);
  if (files.length === 0) return;
  show([...chosen.filter((old) => !files.some(({ name }) => name === old.name)), ...files]);
  announce(`Attached ${files.map(({ name }) => name).join(", ")}.`);
  byId("question", HTMLElement).focus();
}

byId("attach", HTMLElement).addEventListener("click", () => input.click());
input.addEventListener("change", () => {
  add(input.files);
  input.value = "";
});
for (const type of /** @type {const} */ (["dragover", "drop"])) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    // The browser would leave the page to show the file.
    event.preventDefault();
    if (type === "drop") add(event.dataTransfer.files);
  });
}

export const hasAttached = () => chosen.length > 0;

/** The files that wait beside the question box, which is then rid of them. */
export function takeAttached() {
  const taken = chosen;
  show([]);
  return taken;
}

/**
 * Files as the server takes them. Of one past the limit only the name and size are sent, and the answer says so.
 *
 * @param {readonly File[]} files
 */
export function encodeFiles(files) {
  let room = MOST_BYTES;
  return Promise.all(
    files.map(async (file) => {
      const fits = file.size <= room;
      if (fits) room -= file.size;
      return { name: file.name, bytes: file.size, base64: fits ? await base64Of(file) : undefined };
    }),
  );
}

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () =>
      resolve(typeof reader.result === "string" ? (reader.result.split(",")[1] ?? "") : ""),
    );
    reader.addEventListener("error", () => reject(new Error(`${file.name} cannot be read. Attach it again.`)));
    reader.readAsDataURL(file);
  });
}
