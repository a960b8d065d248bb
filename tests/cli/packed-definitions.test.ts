import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { pack, unpack } from "../../src/cli/reload/packed-definitions.ts";
import { loadDefinitions } from "../../src/runs/reading/load-definitions.ts";
import { node, relationship, writeProject } from "../semantic/dbt/project.ts";

it("brings a dbt project out of a thread with every column", async () => {
  const folder = mkdtempSync(join(tmpdir(), "footnote-packed-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const columns = { Id: { name: "Id", description: "The key." }, shop_id: { name: "shop_id" } };
  const nodes = [node("orders", { columns }), node("shops"), relationship("orders", "shop_id", "shops", "id")];
  const load = () => loadDefinitions({ dbt: writeProject(folder, { nodes }), location: { dialect: "postgres" } });

  const { project } = await unpack(structuredClone(pack(load())));
  expect(project.relations.all[0].columns.get("id")).toMatchObject({ description: "The key." });
  expect(project.relations).toEqual(load().project.relations);
});
