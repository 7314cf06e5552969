import { afterAll, expect, test } from "vitest";
import { Scratch } from "../../../scripts/lib/scratch.ts";
import { Machines } from "../machines.ts";
import type { Tally } from "../simulate.ts";
import { simulateConversations } from "./simulate.ts";

const scratch = new Scratch("simulate");
const machines = new Machines(scratch);
afterAll(async () => {
  await machines.close();
  scratch.close();
});

const UNDOABLE = [
  "branch.merged",
  "branch.rebased",
  "branch.picked",
  "context.compacted",
  "context.dropped",
  "task.delivered",
  "session.rewound",
];

test("replicas converge and lose nothing while they branch, merge, rewrite and undo at once", async () => {
  const tally: Tally = new Map();
  for (let seed = 1; seed <= 30; seed++) {
    await simulateConversations(machines, seed, tally).catch((cause: unknown) => {
      throw new Error(`See \`npm run simulate -- 1 --conversations --from ${seed} --trace\`.`, { cause });
    });
  }
  const undone = UNDOABLE.map((kind) => `session.undone of ${kind}`);
  for (const done of ["branch.joined", "branch.deleted", "session.redone", ...undone])
    expect(tally.get(done), done).toBeGreaterThan(0);
}, 180_000);
