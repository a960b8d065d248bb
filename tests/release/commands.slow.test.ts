import { afterAll, beforeAll, expect, it } from "vitest";
import { runCommand } from "../support/command.ts";
import { restoreRelease, RUNS } from "./restore.ts";

let site: Awaited<ReturnType<typeof restoreRelease>>;
beforeAll(async () => void (site = await restoreRelease()));
afterAll(() => site.remove());

async function footnote(...args: string[]) {
  const { status, stdout, stderr } = await runCommand(args, { env: site.env });
  expect(status, stderr).toBe(0);
  return stdout;
}

// What the release printed is the least that must be printed: fields may be added.
it("lists every run as the release did", async () => {
  expect(JSON.parse(await footnote("runs", "--json", "--limit", "200"))).toMatchObject(site.linesOf("runs.jsonl"));
});

it("shows the command, usage, steps, votes and events of a run as the release did", async () => {
  for (const shown of site.linesOf("runs-shown.jsonl"))
    expect(JSON.parse(await footnote("runs", shown.runId, "--json"))).toMatchObject(shown);
});

it("tells the timeline of a deep run, with its steps", async () => {
  expect(await footnote("runs", RUNS.deep)).toMatch(/look into each of our countries[^]*s2-germany: verified/);
});

it("exports the verified answer and the one with a thumb down as the release did", async () => {
  const lines = (await footnote("export", "--private")).trim().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toMatchObject(site.linesOf("export.jsonl"));
});

it("continues a thread of the command line, with its result and the confirmed note", async () => {
  const claims = [{ text: "Germany came to 303.96.", evidence: ["r1"] }];
  site.model.setScript([
    [
      { name: "present_answer", input: { result: "r1" } },
      { name: "compose_report", input: { claims } },
    ],
  ]);
  const asked = JSON.parse(await footnote("ask", "And Germany?", "--thread", "quarter", "--json"));
  expect(asked).toMatchObject({ status: "answered", source: "raw", claims });
  const [{ text }] = site.model.requests;
  expect(text).toContain("Revenue by country?");
  expect(text).toContain("Revenue is before refunds.");
  expect(text).not.toContain("reseller");
});
