import { interleave } from "../interleave.ts";
import type { Scenario } from "../scenario.ts";
import { timeCheckpoint } from "../time-checkpoint.ts";
import { shadowGit } from "../tools/shadow-git.ts";
import { targetsFor } from "../trees.ts";

/** Edits one file, and at once takes a checkpoint. */
export const checkpoint: Scenario = {
  name: "checkpoint",
  runsOn: "every tree",
  async run(bench) {
    const { contenders, fileFor } = await bench.recorded();
    const plan = { warmUps: 5, rounds: bench.rounds ?? 51 };
    const samples = await interleave(contenders, plan, (contender, round) =>
      timeCheckpoint(bench, contender, fileFor(round)),
    );
    const targets = targetsFor(bench.tree, {
      small: [{ timesBetter: 5 }],
      large: [{ timesBetter: 20 }, { timesBetter: 75, than: shadowGit.name }],
    });
    return [{ work: "Checkpoint of one edit", samples, targets }];
  },
};
