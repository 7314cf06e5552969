import { afterAll, expect, test } from "vitest";
import { Scratch } from "../../scripts/lib/scratch.ts";
import { crissCross } from "./criss-cross.ts";
import { Machines } from "./machines.ts";
import { simulate, type Tally } from "./simulate.ts";

/** Seeds whose histories have lost a line: a restored one, or one that two joins put under different names. */
const RARE = [914, 1105, 3580, 5719];

const scratch = new Scratch("simulate");
const machines = new Machines(scratch);
afterAll(async () => {
  await machines.close();
  scratch.close();
});

test("replicas converge and lose nothing, whatever they do and whatever the network does", async () => {
  const tally: Tally = new Map();
  for (const seed of [...Array.from({ length: 120 }, (_, index) => index + 1), ...RARE]) {
    await simulate(machines, seed, tally).catch((cause: unknown) => {
      throw new Error(`See \`npm run simulate -- 1 --from ${seed} --trace\`.`, { cause });
    });
  }
  for (const done of ["branch.joined", "with conflicts", "session.rewound", "session.undone"])
    expect(tally.get(done), done).toBeGreaterThan(20);
}, 180_000);

test("five replicas that keep editing their own lines of one file get no conflict", async () => {
  const { joins, conflicted } = await crissCross(machines, 200, 10);
  expect([joins.length > 100, conflicted]).toEqual([true, 0]);
});
