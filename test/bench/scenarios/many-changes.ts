import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { count, timed } from "../../../scripts/lib/figures.ts";
import { edit } from "../edit.ts";
import { interleaveMany } from "../interleave.ts";
import type { Scenario } from "../scenario.ts";
import { shadowGit } from "../tools/shadow-git.ts";
import { targetsFor } from "../trees.ts";

const CHANGES = 1000;

/**
 * Edits files all over the tree, and takes a checkpoint. Then it edits them again and rewinds to that checkpoint,
 * which stores the second edits first, and proves that the checkpoint holds every one of the first.
 */
export const manyChanges: Scenario = {
  name: "many-changes",
  runsOn: "every tree",
  async run(bench) {
    const { contenders, files, fileFor } = await bench.recorded();
    const changes = Math.min(CHANGES, files.length);
    const plan = { warmUps: 1, rounds: bench.rounds ?? 5 };
    const samplesOf = await interleaveMany(contenders, plan, async ({ name, dir, recorder }, round) => {
      const paths = Array.from({ length: changes }, (_, at) => fileFor(round * changes + at));
      await bench.beforeTurn();
      const wanted = new Map(paths.map((path) => [path, edit(dir, path, "append").after]));
      const checkpoint = await timed(() => recorder.checkpoint());

      await bench.beforeTurn();
      for (const path of paths) edit(dir, path, "append");
      const rewind = await timed(() => recorder.rewind(checkpoint.value));
      for (const [path, bytes] of wanted) {
        assert.ok(bytes.equals(readFileSync(join(dir, path))), `${name} did not restore ${path}.`);
      }
      // Every tool reads again what it has just written. The next round's checkpoint should not pay for that.
      await recorder.checkpoint();
      return { checkpoint, rewind };
    });
    return [
      {
        work: `Checkpoint of ${count(changes)} changed files`,
        samples: samplesOf(({ checkpoint }) => checkpoint.ms),
        targets: targetsFor(bench.tree, { large: [{ timesBetter: 2 }] }),
      },
      {
        work: `Rewind of ${count(changes)} changed files`,
        samples: samplesOf(({ rewind }) => rewind.ms),
        targets: targetsFor(bench.tree, { large: [{ atMostTimes: 1, of: shadowGit.name }] }),
      },
    ];
  },
};
