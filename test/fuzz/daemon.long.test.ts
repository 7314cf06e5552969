import { afterAll, expect, test } from "vitest";
import { Scratch } from "../../scripts/lib/scratch.ts";
import { fuzz } from "./target.ts";
import { ON_DAEMON } from "./targets.ts";

const scratch = new Scratch("fuzz");
afterAll(() => scratch.close());

test.each(Object.entries(ON_DAEMON))(
  "a daemon outlives damaged input, and its store verifies: %s",
  async (_, target) => {
    const { taken, failures } = await fuzz(target, scratch, 1, 5);
    expect(failures).toEqual([]);
    expect(taken).toBeGreaterThan(0);
  },
);
