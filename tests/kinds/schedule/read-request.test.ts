import { describe, expect, it } from "vitest";
import { readCondition } from "../../../src/kinds/schedule/alerts/read-condition.ts";
import { readRequest } from "../../../src/kinds/schedule/read-request.ts";
import { completionsOf } from "../../../src/kinds/schedule/timing/completions.ts";
import { timingInWords } from "../../../src/kinds/schedule/timing/in-words.ts";
import { readTiming } from "../../../src/kinds/schedule/timing/read-timing.ts";

describe("a request for a schedule", () => {
  it.each([
    ["every weekday at 9:30am: revenue by region yesterday", "every weekday at 9:30am", "revenue by region yesterday"],
    ["send the board every Monday at 8", "every Monday at 8", "the board"],
    ["Every Monday, Tuesday at 8, send me the board please", "Every Monday, Tuesday at 8", "the board"],
    ["send me daily revenue for each month every day at 7am", "every day at 7am", "daily revenue for each month"],
    ["post revenue every other week on Mondays at 9", "every other week on Mondays at 9", "revenue"],
    ["send this every Friday", "every Friday", "this"],
    ["send this to me every monday morning", "every monday morning", "this"],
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
    "every day at 9am, IST, revenue yesterday",
    "every day at 9am except Fridays revenue yesterday",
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
    "when did weekly revenue drop 20%",
    "show me revenue every day",
    "hourly orders yesterday",
    "show me orders hourly",
    "orders every 2 hours",
    "message volume every day",
    "show me orders on Fridays",
    "how many orders come in every day at 9am?",
    "each morning, how many orders come in?",
    "show me the monthly report for March",
    "update on revenue last week",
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

describe("ordinary words", () => {
  it.each([
    ["show me revenue last week every Friday at 4pm", "every Friday at 16:00 (UTC)", "revenue last week"],
    ["revenue yesterday every day at 9am", "every day at 09:00 (UTC)", "revenue yesterday"],
    ["every Monday 9am: revenue", "every Monday at 09:00 (UTC)", "revenue"],
    ["every Monday at 9am revenue last week", "every Monday at 09:00 (UTC)", "revenue last week"],
    ["every morning send me yesterday's orders", "every day at 09:00 (UTC)", "yesterday's orders"],
    ["every Friday at 5pm EST: revenue", "every Friday at 17:00 (America/New_York)", "revenue"],
    ["send me a digest of orders by region every Monday at 9am", "every Monday at 09:00 (UTC)", "orders by region"],
    ["schedule a daily digest of orders at 9am", "every day at 09:00 (UTC)", "orders"],
    ["remind me of revenue last week every Monday at 9am", "every Monday at 09:00 (UTC)", "revenue last week"],
    ["send me a weekly report of sales on Monday at 8am", "every Monday at 08:00 (UTC)", "sales"],
    ["I'd like orders every weekday at 8:30 London time", "every weekday at 08:30 (Europe/London)", "orders"],
    ["every day at 9am, Pacific time, send revenue", "every day at 09:00 (America/Los_Angeles)", "revenue"],
    ["Mondays at 9am - top 5 customers", "every Monday at 09:00 (UTC)", "top 5 customers"],
    ["9am every day: orders yesterday", "every day at 09:00 (UTC)", "orders yesterday"],
    ["can you show me revenue every Monday morning?", "every Monday at 09:00 (UTC)", "revenue"],
    ["every day at 9.30am and 5pm orders today", "every day at 09:30 and 17:00 (UTC)", "orders today"],
    ["every weekday at 9am, 5pm revenue today", "every weekday at 09:00 and 17:00 (UTC)", "revenue today"],
    ["every day at 9am, 10 biggest customers", "every day at 09:00 (UTC)", "10 biggest customers"],
    ["every day at 9am Central revenue", "every day at 09:00 (UTC)", "Central revenue"],
    ["every day at 9am local time: summary of tickets", "every day at 09:00 (UTC)", "summary of tickets"],
    ["give me complaints every business day @ 8am", "every weekday at 08:00 (UTC)", "complaints"],
  ])("make a digest of %s", (text, when, what) => {
    const { timing, subject } = readRequest(text);
    expect([timingInWords(readTiming(timing, "UTC").value), subject]).toEqual([when, what]);
  });

  it.each([
    ["tell me when weekly revenue drops by 20%", "week revenue drops 0.2"],
    ["alert me when weekly revenue drops 20%", "week revenue drops 0.2"],
    ["alert me if weekly revenue drops over 20%", "week revenue drops 0.2"],
    ["alert me if revenue is down 15% week over week", "week revenue drops 0.15"],
    ["alert me when weekly revenue goes up more than 10%", "week revenue rises 0.1"],
    ["set an alert for daily orders above 10", "day orders above 10"],
    ["if daily orders fall below 5, let me know", "day orders below 5"],
    ["notify me when daily revenue hits $10k", "day revenue at-least 10000"],
    ["alert me when daily wait is above 5 mins", "day wait above 300"],
    ["alert me when weekly wait exceeds 1.5h", "week wait above 5400"],
  ])("make an alert of %s", (text, meaning) => {
    const { grain, metric, test, amount } = readCondition(readRequest(text).subject).value;
    expect(`${grain} ${metric} ${test} ${amount}`).toBe(meaning);
  });

  it.each(["weekly revenue drops less than 10%", "weekly revenue drops at least 10%", "daily orders are not above 10"])(
    "are not taken for a level in %s",
    (text) => expect(readCondition(text).code).toBe("CONDITION_UNREAD"),
  );

  it.each([
    ["remind me of revenue every Monday", ["every Monday at 9am", "every Monday at noon", "every Monday at 5pm"]],
    ["set up a weekly digest of revenue", ["every Monday at 9am", "every Friday at 9am"]],
    ["send me orders every day at 3", ["every day at 3am", "every day at 3pm"]],
    ["every 5 minutes: orders", []],
  ])("are completed in %s", (text, timings) => expect(completionsOf(readRequest(text).timing)).toEqual(timings));
});
