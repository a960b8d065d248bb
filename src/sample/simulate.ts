import {
  BASKET_SIZES,
  CATEGORIES,
  CHANNELS,
  COMPLAINT_REASONS,
  PRODUCTS,
  REFUND_REASONS,
  REGIONS,
  SEGMENTS,
} from "./assortment.ts";
import { type Random, seededRandom } from "./random.ts";
import type { AddRow } from "./schema.ts";
import type { TradingDay } from "./trading-days.ts";

const SEED = 20_240_229;

/** The story in the data: parcels to one region take weeks, its customers complain, and most stop ordering. */
const TROUBLE = { region: "West", ordersLost: 0.7, complaintChance: 0.45, refundChance: 0.15 };
const USUAL = { complaintChance: 0.025, refundChance: 0.04, newCustomerChance: 0.2 };

interface Customer {
  readonly id: number;
  readonly buysInBulk: boolean;
}

interface Shop {
  readonly add: AddRow;
  readonly random: Random;
  /** By region. */
  readonly customers: Map<number, Customer[]>;
}

interface Day extends TradingDay {
  readonly products: typeof PRODUCTS;
  readonly channels: typeof CHANNELS;
  /** The date so many days on, if it has come. */
  later(days: number): string | undefined;
}

/** Trades through the days. What is yet to happen is drawn all the same, so that one more day changes no earlier one. */
export function simulate(days: readonly TradingDay[], add: AddRow): void {
  for (const { name } of REGIONS) add("regions", name);
  for (const { name } of CHANNELS) add("channels", name);
  for (const { name } of CATEGORIES) add("categories", name);
  for (const { category, name, priceCents } of PRODUCTS) add("products", category.id, name, priceCents);

  const shop: Shop = { add, random: seededRandom(SEED), customers: new Map() };
  for (const [at, trading] of days.entries()) {
    const day: Day = { ...trading, ...tastesOn(trading), later: (count) => days[at + count]?.date };
    const orders = Math.round(day.demand * (0.88 + 0.24 * shop.random.fraction()));
    for (let count = 0; count < orders; count++) placeOrder(shop, day);
  }
}

/** Each category has its season, and the app gains on the other channels. */
function tastesOn({ month, age }: TradingDay): Pick<Day, "products" | "channels"> {
  const inSeason = (peak: number) => 1 + 0.35 * Math.cos(((month - peak) * Math.PI) / 6);
  return {
    products: PRODUCTS.map((product) => ({ ...product, weight: product.weight * inSeason(product.category.peak) })),
    channels: CHANNELS.map((channel) =>
      channel.name === "Mobile App" ? { ...channel, weight: channel.weight * (0.6 + 0.8 * age) } : channel,
    ),
  };
}

function placeOrder(shop: Shop, day: Day): void {
  const { add, random } = shop;
  const region = random.pick(REGIONS);
  const isLate = day.troubled && region.name === TROUBLE.region;
  if (isLate && random.chance(TROUBLE.ordersLost)) return;

  const customer = customerIn(shop, region.id, day);
  const deliveryDays = isLate ? random.between(8, 16) : random.between(1, 3) + random.between(0, 2);
  const channel = random.pick(day.channels);
  const order = add("orders", customer.id, channel.id, day.date, day.later(deliveryDays) ? deliveryDays : null);

  const basket = new Set(Array.from({ length: random.pick(BASKET_SIZES).lines }, () => random.pick(day.products)));
  for (const { id, priceCents, costCents } of basket) {
    const quantity = random.chance(customer.buysInBulk ? 0.5 : 0.12) ? random.between(2, 3) : 1;
    const percentOff = random.chance(day.onSale ? 0.7 : 0.12) ? 5 * random.between(2, 4) : 0;
    const discount = Math.round((quantity * priceCents * percentOff) / 100);
    const line = add("order_lines", order, id, quantity, priceCents, discount, quantity * costCents);

    if (!random.chance((isLate ? TROUBLE : USUAL).refundChance)) continue;
    const reason = random.chance(isLate ? 0.75 : 0.06) ? "Arrived too late" : random.pick(REFUND_REASONS).name;
    const refundedOn = day.later(deliveryDays + random.between(1, 9));
    if (refundedOn) add("refunds", line, refundedOn, reason, quantity * priceCents - discount);
  }

  if (!random.chance((isLate ? TROUBLE : USUAL).complaintChance)) return;
  const reason = isLate && random.chance(0.92) ? "Late delivery" : random.pick(COMPLAINT_REASONS).name;
  const receivedOn = day.later(isLate ? random.between(4, 7) : deliveryDays + random.between(0, 3));
  if (receivedOn) add("complaints", order, receivedOn, reason);
}

function customerIn({ add, random, customers }: Shop, region: number, day: Day): Customer {
  const known = customers.get(region) ?? [];
  // While a region has few customers, most of its orders come from new ones.
  const isNew = random.chance(Math.max(USUAL.newCustomerChance, 1 - known.length / 600));
  const returning = isNew ? undefined : known[random.between(0, known.length - 1)];
  if (returning) return returning;

  const segment = random.pick(SEGMENTS).name;
  const number = [...customers.values()].reduce((count, { length }) => count + length, 10_001);
  const id = add("customers", region, `Account ${number}`, segment, day.date);
  const customer = { id, buysInBulk: segment !== "Consumer" };
  known.push(customer);
  customers.set(region, known);
  return customer;
}
