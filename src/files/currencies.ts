/** A sign stands for the currency that is printed with that sign, so an answer shows what the file shows. */
const SIGNS = new Map(
  "$=USD US$=USD €=EUR £=GBP ¥=JPY ₹=INR ₩=KRW ₪=ILS R$=BRL A$=AUD CA$=CAD C$=CAD NZ$=NZD HK$=HKD MX$=MXN zł=PLN Kč=CZK"
    .split(" ")
    .map((pair) => [pair.slice(0, -4), pair.slice(-3)]),
);

/** The ISO 4217 code for a unit that `parseNumber` found. */
export const currencyOf = (unit = "") => (/^[A-Z]{3}$/.test(unit) ? unit : SIGNS.get(unit));

/** Of `Revenue (€)`, `Revenue in €` and `Revenue €`, but not of `Revenue (k€)` or `Revenue in thousand €`. */
export function currencyInHeading(heading: string): string | undefined {
  const [, bracketed, bare] = /[([](?:in )?(\S+)[)\]]$|(?:^\S+| in) ([^\s([]+)$/.exec(heading) ?? [];
  return SIGNS.get(bracketed ?? bare ?? "");
}
