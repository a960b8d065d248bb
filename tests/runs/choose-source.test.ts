import { expect, it } from "vitest";
import { chooseSource } from "../../src/runs/admission/choose-source.ts";

const shop = { name: "shop" };
const crm = { name: "crm" };
const payroll = { name: "payroll", channels: ["C0HR"] };

function choose(sources, text: string, { channel = "C0GENERAL", platform = "slack", ...rest } = {}) {
  const chosen = chooseSource(sources, {
    text,
    place: { platform, channel },
    mayAsk: () => true,
    named: null,
    inThread: null,
    ...rest,
  });
  return chosen.ok ? `${chosen.value.source.name}: ${chosen.value.question}` : chosen.code;
}

it.each([
  ["the only one", [shop], "sales?", {}, "shop: sales?"],
  ["the one named, in any case", [shop, crm], "In CRM: deals?", { inThread: "shop" }, "crm: deals?"],
  ["the thread's", [{ ...shop, default: true }, crm], "deals?", { inThread: "crm" }, "crm: deals?"],
  ["the default", [shop, { ...crm, default: true }], "deals?", {}, "crm: deals?"],
  [
    "the channel's own, over a default",
    [{ ...shop, default: true }, payroll],
    "pay?",
    { channel: "C0HR" },
    "payroll: pay?",
  ],
  ["the only one allowed here", [shop, payroll], "pay?", { inThread: "payroll" }, "shop: pay?"],
  ["any, on the command line", [shop, payroll], "in payroll: pay?", { platform: "cli" }, "payroll: pay?"],
  ["the only one, where “in …:” names no source", [shop], "In Germany: sales?", {}, "shop: In Germany: sales?"],
  ["none, for one kept to another channel", [shop, payroll], "in payroll: pay?", {}, "SOURCE_UNKNOWN"],
  [
    "none, when a button names one kept to another channel",
    [shop, payroll],
    "pay?",
    { named: "payroll" },
    "SOURCE_UNKNOWN",
  ],
  ["none, for a misspelt name", [shop, crm], "in shpo: sales?", { inThread: "crm" }, "SOURCE_UNKNOWN"],
  ["none, among equals", [shop, crm], "sales?", {}, "SOURCE_UNCLEAR"],
  ["none, where the channel has none", [payroll], "pay?", {}, "NO_SOURCE"],
])("chooses %s", (_, sources, text, request, expected) => {
  expect(choose(sources, text, request)).toBe(expected);
});
