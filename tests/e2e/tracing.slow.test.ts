import { describe, expect, it } from "vitest";
import { startCollector } from "../support/collector.ts";
import { BACKENDS } from "../support/installation.ts";
import { claim, present, read, report } from "../support/shop.ts";
import { ANSWER, READ, scenes } from "./recovery-scene.ts";

const setScene = scenes();
const RUN = "admit > invoke_agent data-analysis";

describe.concurrent("a bot and a worker in processes of their own", () => {
  const available = BACKENDS.filter((each) => each.available);

  it.for(available)("make one trace of a question, on the $backend queue", async ({ backend }, context) => {
    const collector = await startCollector();
    context.onTestFinished(() => collector.close());
    const script = [
      [read("select name::integer from customers"), ...READ],
      [present("r2"), report(claim("USA led with 523.06.", "r2"))],
    ];
    const scene = await setScene(context, { backend, script, env: { ...collector.env, OTEL_SERVICE_NAME: "analyst" } });
    const [bot, worker] = await Promise.all([scene.serve("bot"), scene.serve("worker")]);
    const event = await scene.ask(bot, "Where do marmots spend most?");
    await scene.slack.deliver(event, bot.events);
    expect(await scene.lastWords(event)).toEqual([expect.stringMatching(ANSWER)]);
    await scene.until(() => collector.paths().includes("admit > deliver answer"));

    const { spans } = collector;
    expect(collector.paths().filter((path) => path !== "admit > deliver progress")).toEqual([
      "admit",
      "admit > deliver answer",
      RUN,
      `${RUN} > chat claude-sonnet-5-6`,
      `${RUN} > chat claude-sonnet-5-6`,
      `${RUN} > execute_tool compose_report`,
      `${RUN} > execute_tool present_answer`,
      `${RUN} > execute_tool run_read_query`,
      `${RUN} > execute_tool run_read_query`,
    ]);
    for (const { name, resource } of spans) {
      const { pid } = (name === "admit" ? bot : worker).child;
      expect(resource).toMatchObject({ "service.name": "analyst", "process.pid": pid });
    }
    const named = (start: string) => spans.filter(({ name }) => name.startsWith(start));
    expect(named("execute_tool run_read_query")).toMatchObject([
      { status: { code: 2 }, attributes: { "footnote.outcome": "DATABASE_ERROR" } },
      { attributes: { "footnote.outcome": "ok", "db.response.returned_rows": 3 } },
    ]);
    const replies = await scene.eventsOf(event, "model-replied");
    expect(named("chat").map(({ attributes }) => attributes)).toMatchObject(
      replies.map(({ usage, charge }) => ({
        "gen_ai.provider.name": "anthropic",
        "gen_ai.usage.input_tokens": usage.inputTokens,
        "gen_ai.usage.output_tokens": usage.outputTokens,
        "footnote.cost_usd": charge.usd,
      })),
    );
    const sent = collector.requests.map(({ body }) => body.toString()).join("");
    expect(sent).not.toMatch(/marmots|customers|Alder|Germany|523\.06/);
    expect(sent).not.toContain(event.user);
  });
});
