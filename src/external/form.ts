import type { PrimitiveSchemaDefinition } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { McpServerSettings } from "../config/mcp-servers.ts";
import { fieldId, FORM_LIMITS, type FormField, type FormValues } from "../core/form.ts";
import { accept, type Outcome, refuse } from "../core/refusal.ts";
import { shorten } from "../core/text.ts";
import type { InputRequest } from "./connect.ts";

const LONGEST_MESSAGE = 1_000;
const LONGEST_FORM = 8_000;
const LONGEST_LINK = 2_000;

/** What a server asks of a person. It is stored on the ledger. */
export interface Form {
  readonly message: string;
  readonly fields: readonly Field[];
  /** In place of fields: a page of the server's own. */
  readonly url?: string;
}

interface Field {
  readonly name: string;
  readonly required: boolean;
  readonly schema: PrimitiveSchemaDefinition;
}

export type FormContent = Record<string, string | number | boolean | string[]>;

const FORMATS = {
  email: { check: z.email(), hint: "an e-mail address" },
  uri: { check: z.url(), hint: "a URL" },
  date: { check: z.iso.date(), hint: "a date such as 2026-01-31" },
  "date-time": { check: z.iso.datetime({ offset: true }), hint: "a time such as 2026-01-31T09:00:00Z" },
};

/** A refusal ends the sentence "The server …". */
export function formOf(request: InputRequest, { address }: Pick<McpServerSettings, "address">): Outcome<Form> {
  const message = shorten(request.message, LONGEST_MESSAGE);
  if (request.mode === "url") {
    const url = new URL(request.url);
    const isOwn = "url" in address && url.origin === new URL(address.url).origin && !url.username && !url.password;
    return isOwn && /^https?:$/.test(url.protocol) && url.href.length <= LONGEST_LINK
      ? accept({ message, fields: [], url: url.href })
      : refuse("LINK_REFUSED", "sent a link that is not on its configured address, so it was not shown");
  }
  const { properties, required = [] } = request.requestedSchema;
  const fields = Object.entries(properties).map(([name, schema]) => ({
    name,
    required: required.includes(name),
    schema,
  }));
  const sizes = fields.flatMap(({ schema }) => choicesOf(schema)?.length ?? []);
  const fits = fields.length <= FORM_LIMITS.fields && JSON.stringify(fields).length <= LONGEST_FORM;
  return fits && sizes.every((size) => size > 0 && size <= FORM_LIMITS.options)
    ? accept({ message, fields })
    : refuse("FORM_REFUSED", "sent a form that is too large to show");
}

function choicesOf(schema: PrimitiveSchemaDefinition): { value: string | boolean; label: string }[] | null {
  if (schema.type === "boolean") return [true, false].map((value) => ({ value, label: value ? "Yes" : "No" }));
  const listed = schema.type === "array" ? schema.items : schema;
  const titled = "oneOf" in listed ? listed.oneOf : "anyOf" in listed ? listed.anyOf : null;
  if (titled) return titled.map((each) => ({ value: each.const, label: each.title }));
  const names = "enumNames" in listed && Array.isArray(listed.enumNames) ? listed.enumNames.map(String) : [];
  return "enum" in listed ? listed.enum.map((value, at) => ({ value, label: names[at] ?? value })) : null;
}

export function fieldsOf({ fields }: Form): FormField[] {
  return fields.map(({ name, required, schema }) => {
    const title = `${schema.title || name}${required ? "" : " (optional)"}`;
    const label = shorten(schema.description ? `${title}: ${schema.description}` : title, FORM_LIMITS.label);
    const choices = choicesOf(schema);
    if (!choices) return { label, initial: shorten(String(schema.default ?? ""), FORM_LIMITS.text) || undefined };
    const defaults: unknown[] = [schema.default].flat();
    return {
      label,
      options: choices.map((choice) => shorten(choice.label.trim(), FORM_LIMITS.option) || "(empty)"),
      multiple: schema.type === "array",
      initial: choices.flatMap(({ value }, at) => (defaults.includes(value) ? at : [])).join() || undefined,
    };
  });
}

/** What was filled in, as the server's schema wants it. A refusal names each field to mend. */
export function readForm({ fields }: Form, values: FormValues): Outcome<FormContent> {
  const entries: [string, FormContent[string]][] = [];
  const problems: string[] = [];
  for (const [at, { name, required, schema }] of fields.entries()) {
    const text = values[fieldId(at)]?.trim() ?? "";
    if (text === "" && !required) continue;
    const value = text === "" ? refuse("FORM_INVALID", "an answer") : valueOf(text, schema);
    if (value.ok) entries.push([name, value.value]);
    else problems.push(`“${shorten(schema.title || name, 60)}” needs ${value.message}.`);
  }
  return problems.length > 0 ? refuse("FORM_INVALID", problems.join(" ")) : accept(Object.fromEntries(entries));
}

function valueOf(text: string, schema: PrimitiveSchemaDefinition): Outcome<FormContent[string]> {
  const needs = (what: string) => refuse("FORM_INVALID", what);
  const choices = choicesOf(schema);
  if (choices) {
    const indexes = text.split(",");
    const chosen = choices.filter((_, at) => indexes.includes(String(at))).map(({ value }) => value);
    const [least, most] = schema.type === "array" ? [schema.minItems ?? 1, schema.maxItems ?? choices.length] : [1, 1];
    const [first] = chosen;
    if (first === undefined || chosen.length < least || chosen.length > most)
      return needs(`${least === most ? least : `${least} to ${most}`} of its options`);
    return accept(schema.type === "array" ? chosen.map(String) : first);
  }
  if (schema.type === "number" || schema.type === "integer") {
    const { minimum = -Infinity, maximum = Infinity } = schema;
    const isWhole = schema.type === "integer";
    if (!(isWhole ? /^[+-]?\d{1,15}$/ : /^[+-]?\d{0,15}\.?\d{1,15}$/).test(text))
      return needs(isWhole ? "a whole number, in digits alone" : "a number such as 1234.5");
    if (Number(text) < minimum) return needs(`a number of at least ${minimum}`);
    return Number(text) > maximum ? needs(`a number of at most ${maximum}`) : accept(Number(text));
  }
  const longest = Math.min(FORM_LIMITS.text, ("maxLength" in schema ? schema.maxLength : null) ?? Infinity);
  const shortest = ("minLength" in schema ? schema.minLength : null) ?? 1;
  if (text.length < shortest || text.length > longest) return needs(`${shortest} to ${longest} characters`);
  const format = "format" in schema && schema.format ? FORMATS[schema.format] : null;
  return format && !format.check.safeParse(text).success ? needs(format.hint) : accept(text);
}
