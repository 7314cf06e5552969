import { statSync } from "node:fs";
import { join } from "node:path";
import { count } from "../../../scripts/lib/figures.ts";
import { interleave } from "../interleave.ts";
import { nth } from "../nth.ts";
import type { Scenario } from "../scenario.ts";
import { timeCheckpoint } from "../time-checkpoint.ts";
import { targetsFor } from "../trees.ts";

/** Respool on the largest tree and on the smallest, in turn. In each round both edit a file of the same size. */
export const sameSize: Scenario = {
  name: "same-size",
  runsOn: "largest tree",
  async run(bench) {
    if (!bench.smallest) {
      bench.notes.add("The scenario same-size did not run, as it compares two folders.");
      return [];
    }
    const [large, small] = [await bench.recorded(), await bench.smallest.recorded()];
    const sizeOf = (dir: string, path: string): number => statSync(join(dir, path)).size;
    const bySize = new Map(large.files.map((path) => [sizeOf(large.ours.dir, path), path]));
    const pairs = small.files.flatMap((path) => {
      const twin = bySize.get(sizeOf(small.ours.dir, path));
      return twin === undefined ? [] : [[twin, path]];
    });

    const sides = [
      { name: "Respool", ours: large.ours, side: 0 },
      { name: `Respool at ${count(bench.smallest.tree.files)} files`, ours: small.ours, side: 1 },
    ];
    const samples = await interleave(sides, { warmUps: 10, rounds: bench.rounds ?? 201 }, ({ ours, side }, round) =>
      timeCheckpoint(bench, ours, nth(nth(pairs, round), side)),
    );
    const targets = targetsFor(bench.tree, { large: [{ atMostTimes: 1.5 }] });
    return [{ work: "Checkpoint of one edit, in files of one size", samples, targets }];
  },
};
