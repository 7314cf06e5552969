import { afterAll, expect, test } from "vitest";
import { Scratch } from "../../scripts/lib/scratch.ts";
import { fuzz, type Target } from "./target.ts";
import { PARSERS } from "./targets.ts";

const scratch = new Scratch("fuzz");
afterAll(() => scratch.close());

test.each<[string, number[]]>([
  ["patches", [68, 1073, 1319, 1753]],
  ["transcripts", [9249]],
])("seeds that once failed pass: %s", async (name, seeds) => {
  for (const seed of seeds) expect((await fuzz(PARSERS[name] as Target, scratch, seed, 1)).failures).toEqual([]);
});

test.each(Object.entries(PARSERS))("damaged %s are taken soundly, or refused clearly", async (_, target) => {
  const { taken, refused, failures } = await fuzz(target, scratch, 1, 2 * target.round);
  expect(failures).toEqual([]);
  expect(Math.min(taken, refused)).toBeGreaterThan(0);
});
