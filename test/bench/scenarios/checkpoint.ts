import assert from "node:assert/strict";
import { timed } from "../../../scripts/lib/figures.ts";
import { edit } from "../edit.ts";
import { interleave } from "../interleave.ts";
import type { Scenario } from "../scenario.ts";
import { flushDisk } from "../settle.ts";

/** Edits one file, and at once takes a checkpoint. */
export const checkpoint: Scenario = {
  name: "checkpoint",
  runsOn: "every tree",
  async run(bench) {
    const { contenders, fileFor } = await bench.recorded();
    const plan = { warmUps: 5, rounds: bench.rounds ?? 51 };
    const samples = await interleave(contenders, plan, async ({ name, dir, recorder }, round) => {
      const path = fileFor(round);
      await flushDisk(dir);
      const { after } = edit(dir, path);
      const { value: point, ms } = await timed(() => recorder.checkpoint());
      assert.ok(after.equals(await recorder.read(point, path)), `${name} did not store the edit to ${path}.`);
      return ms;
    });
    return [{ work: "Checkpoint of one edit", samples }];
  },
};
