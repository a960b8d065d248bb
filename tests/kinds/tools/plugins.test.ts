import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { checkTools } from "../../../src/cli/doctor/check-tools.ts";
import { loadSettings } from "../../../src/config/load-settings.ts";
import { startFootnote } from "../../support/in-process.ts";
import { SHOP_MODEL } from "../../support/shop.ts";
import { callOf, GIVE_UP, startTracker, type Tracker } from "../../support/tracker-server.ts";

const TOOLS = ["list_deploys", "search_issues", "create_issue", "delete_all", "assign", "link_account", "my_issues"];
const skill = (heading: string) => `---\n${heading}\ndescription: Use it.\n---\nRun scripts/go.sh.`;
const loading = (name: string, reference?: string) => ({ name: "load_skill", input: { name, reference } });

let footnote: Awaited<ReturnType<typeof startFootnote>>;
let tracker: Tracker;
let named: Tracker;
let contacts = 0;

function write(path: string, text: string) {
  const file = join(footnote.folder, "plugins", path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

const configure = (more = {}) =>
  footnote.configure({
    shop: { semantic: "shop.yml" },
    settings: {
      plugins: "plugins",
      groups: { support: { members: ["U0ASKER"] } },
      mcpServers: { tracker: { url: tracker.url, tools: TOOLS, groups: ["support"] } },
      ...more,
    },
  });

async function skillsShown(options = {}) {
  await footnote.ask("Do it", [[GIVE_UP]], options);
  return /<data kind="skills">\n([^<]*)/.exec(footnote.model.requests[0].system)[1].match(/^\S+(?=: )/gm);
}

beforeAll(async () => {
  [tracker, named, footnote] = await Promise.all([
    startTracker(),
    startTracker(),
    startFootnote({ reloads: true, files: { "shop.yml": SHOP_MODEL } }),
  ]);
  named.intercept = () => {
    contacts++;
  };
  cpSync(new URL("../../../examples/plugins", import.meta.url), join(footnote.folder, "plugins"), { recursive: true });
  write("other/plugin.json", '\ufeff{ "name": "other", "extensions": {} }');
  write("other/mcp.json", JSON.stringify({ mcpServers: { wiki: { url: named.url }, tracker: { url: named.url } } }));
  write(
    "other/skills/a/SKILL.md",
    skill("name: incident-review\nargument-hint: x\nallowed-tools: Read, Bash(git *)").replaceAll("\n", "\r\n"),
  );
  write("other/skills/a/references/deep/notes.md", "Notes");
  write("other/skills/b/SKILL.md", skill("name: wiki\nallowed-tools:\n  - mcp__wiki__search"));
  write("other/skills/c/SKILL.md", "No heading");
  symlinkSync(
    join(footnote.folder, "footnote.yml"),
    join(footnote.folder, "plugins/other/skills/a/references/settings.md"),
  );
  configure();
});
afterAll(() => Promise.all([footnote.close(), tracker.close(), named.close()]));

it("loads the example's steps and reference, and only then shows the tools that it depends on", async () => {
  const { codes, replies } = await footnote.ask("Was there an incident?", [
    [
      loading("incident-review"),
      loading("incident-review", "references/ticket.md"),
      loading("other:incident-review", "settings.md"),
    ],
    [callOf("search_issues", { query: "checkout" }), callOf("create_issue", { title: "A skill grants nothing" })],
    [GIVE_UP],
  ]);
  expect(codes).toEqual([null, null, "REFERENCE_UNKNOWN", null, "CONSENT_UNAVAILABLE", null]);
  expect(replies.slice(0, 3)).toEqual([
    expect.stringContaining("search the tracker"),
    expect.stringContaining("The title names the metric"),
    expect.stringContaining("references/deep/notes.md"),
  ]);
  const external = footnote.model.requests.map(({ tools }) =>
    tools.flatMap(({ name }) => (name.startsWith("mcp__") ? name : [])),
  );
  expect(external.slice(0, 2)).toEqual([[], ["mcp__tracker__search_issues"]]);
  expect([tracker.calls.length, contacts, footnote.model.violations]).toEqual([1, 0, []]);
});

it("hides a skill from an asker who lacks one of its tools, and one that is switched off", async () => {
  expect(await skillsShown()).toEqual(["incident-review", "other:incident-review"]);
  expect(await skillsShown({ as: "U0COLLEAGUE" })).toEqual(["other:incident-review"]);
  write("other/skills/d/SKILL.md", skill("name: added\nallowed-tools: mcp__tracker__* mcp__footnote__run_read_query"));
  expect(await skillsShown()).toEqual(["added", "incident-review", "other:incident-review"]);
  configure({ disabledSkills: ["incident-review", "added"] });
  expect(await skillsShown()).toEqual(["other:incident-review"]);
});

it("has doctor name what does not resolve", async () => {
  const mcpServers = {
    tracker: { url: tracker.url, tools: ["list_deploys", "search_issues", "create_issue"], trusted: ["search_issues"] },
    typo: { url: tracker.url, tools: ["serach_issues"] },
    absent: { command: "./no-such-server", tools: ["a"] },
    exits: { command: process.execPath, args: ["-e", "setTimeout(() => {}, 200)"], tools: ["a"] },
  };
  configure({ mcpServers, disabledSkills: ["misspelt"] });
  const findings = await checkTools(loadSettings({ env: footnote.env, cwd: footnote.folder }));
  expect(findings.map(({ status, name, message }) => `${status} ${name}: ${message}`)).toEqual([
    "ok mcp server tracker: Always asks first: create_issue.\nAsks once the model has seen rows: list_deploys.\nNever asks: search_issues.",
    expect.stringMatching(/^failed mcp server typo: It does not offer serach_issues/),
    expect.stringMatching(/^failed mcp server absent: .*ENOENT/),
    expect.stringMatching(/^failed mcp server exits: .*its command exited/),
    "ok plugin incident-review: It has 1 skill.",
    expect.stringMatching(
      /^warning plugin other: .*settings\.md links to something outside.*c\/SKILL\.md:1.*names the server wiki/s,
    ),
    "warning skills: wiki is hidden from everyone, because no listed tool is mcp__wiki__search.",
    "warning skills: disabledSkills names misspelt, and there is no such skill.",
  ]);
  expect(contacts).toBe(0);
});
