import { describe, expect, it } from "vitest";
import { readRequest } from "../../../src/kinds/schedule/read-request.ts";
import { readTiming } from "../../../src/kinds/schedule/timing/read-timing.ts";

describe("a request for a schedule", () => {
  it.each([
    ["every weekday at 9:30am: revenue by region yesterday", "every weekday at 9:30am", "revenue by region yesterday"],
    ["send the board every Monday at 8", "every Monday at 8", "the board"],
    ["Every Monday, Tuesday at 8, send me the board please", "Every Monday, Tuesday at 8", "the board"],
    ["send me daily revenue for each month every day at 7am", "every day at 7am", "daily revenue for each month"],
    ["post revenue every other week on Mondays at 9", "every other week on Mondays at 9", "revenue"],
    ["send this every Friday", "every Friday", "this"],
    [
      "alert me when daily refunds go above 50, checked every day at 7am",
      "every day at 7am",
      "daily refunds go above 50",
    ],
    ["when weekly revenue drops more than 20%", null, "weekly revenue drops more than 20%"],
  ])("splits %s", (text, timing, subject) => expect(readRequest(text)).toMatchObject({ timing, subject }));

  it.each([
    "daily revenue last week",
    "every customer in Germany: what did they spend?",
    "each month's revenue, by country",
    "send me revenue for every month",
    "send me orders each day last week",
    "when did revenue drop more than 20%?",
    "tell me if revenue fell",
    "on Monday: how many orders?",
  ])("leaves %s a question", (text) => expect(readRequest(text)).toBeNull());

  it.each([
    "every day at 9am, except weekends, revenue yesterday",
    "every day at 9am, revenue yesterday, except weekends",
    "every day at 9am, Pacific time, send revenue yesterday",
    "every day at 9am, PST, revenue yesterday",
    "every day at 9 Pacific: revenue yesterday",
    "every weekday at 9am, 5pm revenue today",
    "send the board on Friday and every Monday at 8",
    "send me revenue on weekdays at 9am and on Saturdays at 11am",
    "can you send the board at 5pm on Fridays and at 9am on Mondays?",
  ])("is refused with examples where only a part of its timing reads: %s", (text) => {
    expect(readTiming(readRequest(text).timing, "UTC").message).toContain("I can read “every weekday at 9am”");
  });

  it.each([
    "Every month at 5% growth, when do we reach 1M?",
    "each quarter at 30 days past due, how much was open?",
    "every month at 2,000 orders, what is the margin?",
    "Monthly: revenue by region",
    "post views daily",
    "Schedule adherence weekly for March",
    "tell me when revenue peaked",
    "let me know if anything looks odd",
    "can you send me revenue monthly?",
  ])("is not seen in %s", (text) => expect(readRequest(text)).toBeNull());

  it.each([
    ["tell me when daily refunds go above 50", null, "daily refunds go above 50"],
    ["let me know if daily refunds go above 50", null, "daily refunds go above 50"],
    ["Could you alert me when daily refunds go above 50?", null, "daily refunds go above 50"],
    ["can you send me the board every Monday at 8?", "every Monday at 8", "the board"],
    ["every day at 9am, delivery time by region", "every day at 9am", "delivery time by region"],
    [
      "every Monday at 8: revenue last week, except weekends",
      "every Monday at 8",
      "revenue last week, except weekends",
    ],
    ["send orders placed on Sunday every Monday at 8", "every Monday at 8", "orders placed on Sunday"],
    ["post the board daily", "daily", "the board"],
    ["every Monday: revenue", "every Monday", "revenue"],
    ["every 5 minutes: revenue", "every 5 minutes", "revenue"],
  ])("is read from %s", (text, timing, subject) => expect(readRequest(text)).toMatchObject({ timing, subject }));
});
