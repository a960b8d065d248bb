import { expect, it } from "vitest";
import { commandIn } from "../../src/intake/commands.ts";

it.each([
  ["schedules", "my schedules"],
  ["schedules", "digests"],
  ["schedules", "Show my alerts."],
  ["schedules", "can you list all my digests please?"],
  ["schedules", "what alerts do I have?"],
  ["schedules", "cancel my Monday revenue digest"],
  ["schedules", "stop sending me this"],
  ["tiles", "what’s pinned?"],
  ["tiles", "unpin this"],
  ["usage", "show my usage"],
  ["pin", "pin this"],
  ["pin", "Add that to the board"],
])("takes “%s” from “%s”", (command, words) => {
  expect(commandIn(words)).toBeTypeOf("function");
  expect(commandIn(words)).toBe(commandIn(command));
});

it.each([
  "show usage",
  "show alerts by region",
  "alerts last week",
  "change in alerts",
  "pin sales by month",
  "notes per ticket",
])("leaves “%s” a question", (words) => expect(commandIn(words)).toBeNull());
