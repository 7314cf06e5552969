import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { timed } from "../../../scripts/lib/figures.ts";
import { edit } from "../edit.ts";
import { interleave } from "../interleave.ts";
import type { Scenario } from "../scenario.ts";
import { shadowGit } from "../tools/shadow-git.ts";
import { targetsFor } from "../trees.ts";

/** Edits one file, and at once goes back to before the edit. Storing the edit is part of the timed work. */
export const rewind: Scenario = {
  name: "rewind",
  runsOn: "every tree",
  async run(bench) {
    const { contenders, fileFor } = await bench.recorded();
    const plan = { warmUps: 5, rounds: bench.rounds ?? 31 };
    const samples = await interleave(contenders, plan, async ({ name, dir, recorder }, round) => {
      const path = fileFor(round);
      const point = await recorder.checkpoint();
      await bench.beforeTurn();
      const { before } = edit(dir, path);
      const { ms } = await timed(() => recorder.rewind(point));
      assert.ok(before.equals(readFileSync(join(dir, path))), `${name} did not restore ${path}.`);
      return ms;
    });
    const targets = targetsFor(bench.tree, { large: [{ timesBetter: 100, than: shadowGit.name }] });
    return [{ work: "Rewind of one edit", samples, targets }];
  },
};
