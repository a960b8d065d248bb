import { setTimeout as sleep } from "node:timers/promises";
import { countStatements } from "../../tests/support/count-statements.ts";
import { revenueScript } from "../../tests/support/shop.ts";
import { type Figure, median } from "./figure.ts";
import { type Backend, onStage, repeat, type Side } from "./stage.ts";

const TURNS = revenueScript("r1", null);
/** Long enough for the question to be marked as heard, and too short for a progress message. */
const CALL_MS = 250;
/** For what follows the post: clearing up, and the queue's bookkeeping. */
const SETTLE_MS = 150;
const ANSWERS = 15;

export function calls(backend: Backend): Promise<Figure[]> {
  return onStage({ backend, script: TURNS }, async (stage) => {
    const { statements, env, close } = await countStatements(stage);
    const methods: string[] = [];
    stage.slack.onCall(({ method }) => methods.push(method));

    /** Timers add statements of their own to some answers, so the least is what an answer itself takes. */
    async function count(side: Side) {
      const answers = await repeat(ANSWERS, 1, async () => {
        statements.length = methods.length = 0;
        await stage.ask(side, { user: "U0BENCH0" });
        await sleep(SETTLE_MS);
        return { statements: statements.length, methods: [...methods] };
      });
      const counts = answers.map((answer) => answer.statements);
      return { least: Math.min(...counts), usual: median(counts), methods: answers.at(-1).methods };
    }
    stage.model.setScript(TURNS.map((turn) => ({ calls: turn, delayMs: CALL_MS })));
    const both = await stage.footnote("all", env);
    const together = await count(both);
    await both.stop();
    const roles = await Promise.all([stage.footnote("bot", env), stage.footnote("worker", env)]);
    const apart = await count(roles[0]);
    await Promise.all(roles.map((role) => role.stop()));
    close();

    const statementsRow = (measure: string, { least, usual }: typeof apart) => ({
      measure,
      target: "at most 16",
      found: `${least} (${usual} with the timers')`,
      met: least <= 16,
    });
    return [
      statementsRow("Ledger and queue statements for an answer in two calls", together),
      statementsRow("The same with the bot and the worker in separate processes", apart),
      {
        measure: "Slack calls for a quick answer without a chart",
        target: "no edit",
        found: together.methods.map((method) => `\`${method}\``).join(", "),
        met: together.methods.includes("chat.postMessage") && !together.methods.includes("chat.update"),
      },
    ];
  });
}
