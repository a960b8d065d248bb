import { expect, it } from "vitest";
import { skillsOf } from "../../../src/platforms/mcp/offer.ts";

it.each([
  [{ semantic: "shop.yml" }, 1],
  [{ dbt: "target" }, 1],
  [{}, 0],
])("offers a skill that needs defined metrics on a source with %j", (defined, count) => {
  const skills = [{ name: "review", needs: ["mcp__footnote__run_query"] }];
  const sources = { shop: { name: "shop", sql: true, skills, ...defined } };
  const config = { settings: { groups: {}, mcpServers: [], sources }, sources: new Map() };
  expect(skillsOf({ id: "reader" }, config)).toHaveLength(count);
});
