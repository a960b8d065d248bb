// What the made-up shop sells, where and how. A weight says how common an item is among its kind.

const weighted = (weights: Record<string, number>) =>
  Object.entries(weights).map(([name, weight], at) => ({ id: at + 1, name, weight }));

export const REGIONS = weighted({ West: 35, East: 24, South: 17, Central: 14, North: 10 });
export const CHANNELS = weighted({ Website: 48, "Mobile App": 30, Marketplace: 16, Phone: 6 });
export const SEGMENTS = weighted({ Consumer: 76, "Small Business": 19, Corporate: 5 });
export const BASKET_SIZES = [55, 29, 12, 4].map((weight, at) => ({ lines: at + 1, weight }));

export const REFUND_REASONS = weighted({ "Changed mind": 38, Faulty: 24, "Not as described": 22, "Wrong item": 16 });
export const COMPLAINT_REASONS = weighted({
  "Late delivery": 28,
  "Damaged parcel": 24,
  "Poor quality": 20,
  "Missing parts": 16,
  "Billing error": 12,
});

/** Each product is a name, a price in dollars and a weight. `peak` is the month in which the category sells best. */
const SHELVES: Record<string, { peak: number; cost: number; products: [string, number, number][] }> = {
  Kitchen: {
    peak: 11,
    cost: 0.55,
    products: [
      ["Cast Iron Skillet", 39.5, 9],
      ["Chef's Knife", 64, 7],
      ["Enamel Casserole", 89, 5],
      ["Walnut Cutting Board", 34.9, 7],
      ["Stoneware Bowl", 12.5, 9],
      ["Pepper Mill", 24, 5],
    ],
  },
  "Coffee & Tea": {
    peak: 1,
    cost: 0.48,
    products: [
      ["Espresso Maker", 129, 4],
      ["Burr Grinder", 79, 5],
      ["Gooseneck Kettle", 54.5, 6],
      ["Glass Teapot", 28, 5],
      ["House Blend Beans", 14.9, 14],
      ["Travel Mug", 19.5, 8],
    ],
  },
  Garden: {
    peak: 5,
    cost: 0.52,
    products: [
      ["Raised Planter", 74, 4],
      ["Pruning Shears", 26.5, 6],
      ["Watering Can", 22, 6],
      ["Herb Seed Kit", 11.9, 8],
      ["Bird Feeder", 29, 4],
    ],
  },
  Outdoors: {
    peak: 7,
    cost: 0.62,
    products: [
      ["Canvas Hammock", 69, 4],
      ["Picnic Basket", 45, 4],
      ["Camping Stove", 84.5, 3],
      ["Folding Chair", 37, 5],
      ["Insulated Flask", 27.5, 7],
    ],
  },
  "Bed & Bath": {
    peak: 12,
    cost: 0.45,
    products: [
      ["Linen Duvet Cover", 119, 4],
      ["Wool Blanket", 85, 5],
      ["Waffle Towel", 21, 9],
      ["Feather Pillow", 42, 5],
      ["Cotton Robe", 58, 3],
    ],
  },
  Lighting: {
    peak: 10,
    cost: 0.5,
    products: [
      ["Brass Desk Lamp", 72, 4],
      ["Paper Pendant", 48, 3],
      ["String Lights", 18.9, 7],
      ["Beeswax Candle", 9.5, 11],
      ["Storm Lantern", 33, 4],
    ],
  },
};

export const CATEGORIES = Object.entries(SHELVES).map(([name, sources], at) => ({ id: at + 1, name, ...sources }));

export const PRODUCTS = CATEGORIES.flatMap((category) =>
  category.products.map(([name, dollars, weight]) => ({
    name,
    category,
    weight,
    priceCents: Math.round(dollars * 100),
    costCents: Math.round(dollars * 100 * category.cost),
  })),
).map((product, at) => ({ id: at + 1, ...product }));
