/** The small project that the showcase's agents work on. */
export const PROJECT: Record<string, string> = {
  "README.md": "# Tea shop\n\nA cart for a small shop. Prices are in **cents**.\n\n```sh\nnpm test\n```\n",
  "package.json": '{\n  "name": "tea-shop",\n  "type": "module",\n  "scripts": { "test": "node --test" }\n}\n',
  "data/prices.csv": "sencha,400\nmug,900\nkettle,3200\nsencha,400\noolong,650\n",
  "public/logo.svg":
    '<svg xmlns="http://www.w3.org/2000/svg" width="160" height="120"><path d="M30 35h80v35a40 35 0 0 1-80 0z" fill="#2a9d8f"/>' +
    '<circle cx="115" cy="60" r="15" fill="none" stroke="#2a9d8f" stroke-width="7"/></svg>\n',
  "src/prices.ts": `import { readFileSync } from "node:fs";

const rows = readFileSync("data/prices.csv", "utf8").trim().split("\\n");
const prices = new Map(rows.map((row) => row.split(",") as [string, string]));

export function priceOf(item: string): number {
  return Number(prices.get(item));
}
`,
  "src/shipping.ts": `const FLAT_RATE = 450;

export function shipping(subtotal: number): number {
  return FLAT_RATE;
}
`,
  "src/cart.ts": `import { priceOf } from "./prices.ts";
import { shipping } from "./shipping.ts";

export interface Line {
  item: string;
  count: number;
}

/** What the customer pays, in cents. */
export function total(lines: Line[]): number {
  const sum = lines.reduce((all, l) => all + priceOf(l.item) * l.count, 0);
  return sum + shipping(sum);
}
`,
};

export const DISCOUNT = `import type { Line } from "./cart.ts";

/** A tenth off for three items or more. */
export function discount(lines: Line[], sum: number) {
  let items = 0;
  for (const line of lines) items += line.count;
  return items >= 3 ? sum * 0.1 : 0;
}
`;

export const CART_TEST = `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.ts";

test("two items get no discount", () => {
  assert.equal(total([{ item: "sencha", count: 2 }]), 1250);
});

test("three items get a tenth off", () => {
  assert.equal(total([{ item: "sencha", count: 3 }]), 1530);
});
`;
