import { Writer } from "../../../src/facts/writer.ts";
import type { ChangeInput } from "../../../src/semantic/change/change-input.ts";
import { explainPlanned } from "../../../src/semantic/change/explain-change.ts";
import { planChange } from "../../../src/semantic/change/plan-change.ts";
import type { SemanticModel } from "../../../src/semantic/model/model.ts";
import type { PlanContext } from "../../../src/semantic/plan-query.ts";
import { orRefusal } from "../../../src/semantic/spec/rejection.ts";

/** Plans and explains, as the tool does. */
export async function explainChange(
  model: SemanticModel,
  input: ChangeInput,
  context: PlanContext,
  read: Parameters<typeof explainPlanned>[1],
): ReturnType<typeof explainPlanned> {
  const planned = orRefusal(() => planChange(model, input, context));
  return planned.ok ? explainPlanned(planned.value, read, new Writer()) : planned;
}
