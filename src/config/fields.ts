// Schemas for values that arrive as text, as both the environment's and the file's do.
import { IANAZone, Info } from "luxon";
import { z } from "zod";
import { nearest } from "../core/nearest.ts";
import { isPostgresUrl, POSTGRES_URL_FORM } from "../engines/postgres/url.ts";
import { PROVIDER_NAMES } from "./model-providers.ts";

export function numeric(schema: z.ZodNumber): z.ZodType<number> {
  const isDecimal = (value: unknown): boolean => typeof value === "string" && /^[+-]?(\d+\.?\d*|\.\d+)$/.test(value);
  return z.preprocess((value) => (isDecimal(value) ? Number(value) : value), schema);
}

export const flag = z.stringbool({
  truthy: ["true", "yes", "on"],
  falsy: ["false", "no", "off"],
  error: "must be true or false.",
});

export const timeZone = z.string().refine((name) => IANAZone.isValidZone(name), {
  error({ input }) {
    const [closest] = nearest(String(input), Intl.supportedValuesOf("timeZone"), 1);
    return `must be an IANA time zone, such as ${closest ?? "Europe/Berlin or UTC"}.`;
  },
});

const MONTHS = Info.months("long", { locale: "en-US" }).map((name) => name.toLowerCase());

/** `april`, `Apr` or `4`, as a number from 1. */
export const month = z
  .string()
  .transform((text) => {
    const given = text.trim().toLowerCase();
    if (/^\d\d?$/.test(given)) return Number(given);
    return MONTHS.findIndex((name) => given.length >= 3 && name.startsWith(given)) + 1;
  })
  .refine((number) => number >= 1 && number <= 12, "must be a month, such as april, or its number from 1 to 12.");

export const modelId = z
  .string()
  .regex(
    new RegExp(`^(none|(${PROVIDER_NAMES.join("|")}):\\S+)$`),
    `must be ${PROVIDER_NAMES.map((name) => `${name}:MODEL`).join(", ")} or none.`,
  );

export const ENCODING_HINT = "Percent-encode any of # / ? @ in the password.";

export const postgresUrl = z.string().refine(isPostgresUrl, `must look like ${POSTGRES_URL_FORM}. ${ENCODING_HINT}`);

export const redisUrl = z
  .string()
  .refine(
    (text) => isUrl(text, /^rediss?:\/\/[^/]+(\/\d*)?(\?.*)?$/),
    `must look like redis://:password@host:6379/0, or rediss:// for TLS. Name more nodes as ?node=HOST:PORT. ${ENCODING_HINT}`,
  );

export const httpUrl = z
  .string()
  .refine((text) => isUrl(text, /^https?:\/\//i), "must be a URL that starts with http:// or https://.");

function isUrl(text: string, form: RegExp): boolean {
  return form.test(text) && URL.canParse(text) && !text.includes("#");
}

function isLanguageTag(text: string): boolean {
  try {
    return /^[a-z]{2,3}$/.test(new Intl.Locale(text).language);
  } catch {
    return false;
  }
}

export const languageTag = z
  .string()
  .max(35)
  .refine(isLanguageTag, "must be a BCP 47 language tag, such as en or pt-BR.");
