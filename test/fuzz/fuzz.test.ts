import { afterAll, expect, test } from "vitest";
import { Scratch } from "../../scripts/lib/scratch.ts";
import { fuzz } from "./target.ts";
import { PARSERS } from "./targets.ts";

const scratch = new Scratch("fuzz");
afterAll(() => scratch.close());

test.each(Object.entries(PARSERS))("damaged %s are taken soundly, or refused clearly", async (_, target) => {
  const { taken, refused, failures } = await fuzz(target, scratch, 1, 2 * target.round);
  expect(failures).toEqual([]);
  expect(Math.min(taken, refused)).toBeGreaterThan(0);
});
