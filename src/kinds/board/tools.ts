import { z } from "zod";
import { defineTool, done, refused, type Tool } from "../../agent/tools/tool.ts";
import { fence } from "../../core/fence.ts";
import type { RunContext } from "../../runs/context.ts";
import { stepEvent } from "../../runs/job-steps.ts";
import { tilesAt } from "./board.ts";

const pinTile = defineTool({
  name: "pin_tile",
  description:
    "Only when asked to pin or save an answer: asks the reader to confirm pinning the presented result to the " +
    "channel's board. Call it after present_answer (which takes an earlier result too) and before compose_report.",
  input: z.strictObject({}),
  example: {},
  async run(_input, { journal }) {
    if (!journal.state().presentation)
      return refused({ code: "ANSWER_NOT_PRESENTED", message: "Call present_answer first, then pin_tile." });
    await journal.record(stepEvent({ kind: "pin-offered" }, "Offered to pin the answer"));
    return done("The reader will be asked to confirm. Do not say that it is pinned. Call compose_report.");
  },
});

// Made once, since a schema is slow to build and to turn into JSON.
const LIST_INPUT = z.strictObject({ show: z.boolean().nullish() });
const REMOVE_INPUT = z.strictObject({ tile: z.string().max(40) });

/** None of them changes anything: each only puts a button before a person. */
export function tileTools({ command, session }: RunContext): Tool[] {
  const { place, source } = command;
  // The reply may be posted to the thread, so a personal tile is left out even for its owner.
  const listed = async () => (await tilesAt(session, place)).filter((tile) => tile.source === source && !tile.personal);

  const listTiles = defineTool({
    name: "list_tiles",
    description: "Lists the tiles pinned to the channel's board. With show, the reader gets the list and the run ends.",
    input: LIST_INPUT,
    example: { show: true },
    async run({ show }, { journal }) {
      const tiles = await listed();
      const step = { kind: "tiles-offered", tiles, toRemove: false } as const;
      if (show) await journal.record(stepEvent(step, "Listed the board's tiles", { ends: true }));
      return done(fence("tiles", tiles.map(({ id, title }) => `${id}: ${title}`).join("\n") || "None."));
    },
  });

  const removeTile = defineTool({
    name: "remove_tile",
    description: "Asks the reader to confirm removing a tile, by its id from list_tiles, and ends the run.",
    input: REMOVE_INPUT,
    example: { tile: "tile_0123456789abcdef" },
    async run({ tile: wanted }, { journal }) {
      const tiles = (await listed()).filter(({ id }) => id === wanted);
      if (tiles.length === 0)
        return refused({ code: "TILE_UNKNOWN", message: "The board has no such tile. Take an id from list_tiles." });
      const step = { kind: "tiles-offered", tiles, toRemove: true } as const;
      await journal.record(stepEvent(step, `Offered to remove ${wanted}`, { ends: true }));
      return done("The reader will be asked to confirm.");
    },
  });
  return [pinTile, listTiles, removeTile];
}
