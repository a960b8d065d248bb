import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";

const root = new URL("../../", import.meta.url);
const manual = readdirSync(new URL("docs", root)).filter((name) => name.endsWith(".md"));

const proseOf = (page: URL) => readFileSync(page, "utf8").replaceAll(/```.*?```/gs, "");

/** The anchors that GitHub gives to a page's headings. */
const anchorsOf = (page: URL) =>
  [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(
    ([, heading = ""]) =>
      `#${heading
        .toLowerCase()
        .replaceAll(/[^\w -]/g, "")
        .replaceAll(" ", "-")}`,
  );

const linksOf = (page: URL) =>
  [...proseOf(page).matchAll(/(?:\]\(|src=")(?!https?:)([^)"]+)/g)].map(([, link = ""]) => link);

const resolves = (target: URL) => existsSync(target) && (!target.hash || anchorsOf(target).includes(target.hash));

it.each(["README.md", ...manual.map((name) => `docs/${name}`)])(
  "%s links only to files and headings that exist",
  (name) => {
    const page = new URL(name, root);
    expect(linksOf(page).filter((link) => !resolves(new URL(link, page)))).toEqual([]);
  },
);

it("lists every page of the manual in the README", () => {
  const links = linksOf(new URL("README.md", root));
  expect(manual.filter((name) => !links.includes(`docs/${name}`))).toEqual([]);
});
