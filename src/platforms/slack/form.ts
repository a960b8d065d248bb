import type { InputBlock, KnownBlock } from "@slack/web-api";
import { z } from "zod";
import { fieldId, FORM_LIMITS, type FormField, type FormValues } from "../../core/form.ts";
import { plain } from "./text-blocks.ts";

export function formBlocks(fields: readonly FormField[] = []): KnownBlock[] {
  return fields.map((field, at) => ({
    type: "input",
    block_id: fieldId(at),
    label: plain(field.label),
    element: elementOf(field),
  }));
}

function elementOf({ options: labels, multiple, initial }: FormField): InputBlock["element"] {
  if (!labels)
    return { type: "plain_text_input", action_id: "value", max_length: FORM_LIMITS.text, initial_value: initial };
  const options = labels.map((label, at) => ({ text: plain(label), value: String(at) }));
  const chosen = options.filter(({ value }) => initial?.split(",").includes(value));
  return multiple
    ? { type: "multi_static_select", action_id: "value", options, initial_options: chosen[0] && chosen }
    : { type: "static_select", action_id: "value", options, initial_option: chosen[0] };
}

const Option = z.object({ value: z.string() });
const Held = z.object({
  value: z.string().nullish(),
  selected_option: Option.nullish(),
  selected_options: z.array(Option).nullish(),
});
const State = z.object({ state: z.object({ values: z.record(z.string(), z.object({ value: Held.optional() })) }) });

/** What the form of a pressed message held, where it had one. */
export function formValuesIn(payload: unknown): FormValues | undefined {
  const held = Object.entries(State.safeParse(payload).data?.state.values ?? {}).flatMap(([id, { value: it }]) =>
    it
      ? [
          [
            id,
            it.value ?? it.selected_option?.value ?? it.selected_options?.map(({ value }) => value).join() ?? "",
          ] as const,
        ]
      : [],
  );
  return held.length > 0 ? Object.fromEntries(held) : undefined;
}
