import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { timed } from "../../../scripts/lib/figures.ts";
import { ROOT } from "../../../scripts/lib/programs.mjs";
import { interleave } from "../interleave.ts";
import type { Scenario } from "../scenario.ts";
import { Shell } from "../shell.ts";
import { timeCheckpoint } from "../time-checkpoint.ts";

const NODE = "node -e 0";

/**
 * `respool checkpoint` of one edit as a process, with the daemon running, against the peers and against the least that
 * any Node program costs. Both Node programs have only `RESPOOL_HOME` in their environment.
 */
export const command: Scenario = {
  name: "command",
  runsOn: "every tree",
  async run(bench) {
    const { contenders, ours, fileFor } = await bench.recorded();
    const { bin } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")) as { bin: { respool: string } };
    const shell = new Shell(ours.dir, { RESPOOL_HOME: ours.recorder.store });
    const run = async (): Promise<string> => {
      const printed = await shell.text([process.execPath, join(ROOT, bin.respool), "checkpoint"]);
      return /^Took checkpoint (\w+)/.exec(printed)?.[1] ?? assert.fail(`The command printed: ${printed}`);
    };

    const plan = { warmUps: 3, rounds: bench.rounds ?? 21 };
    const samples = await interleave([...contenders, { name: NODE }], plan, async (contender, round) => {
      if ("recorder" in contender) {
        return timeCheckpoint(bench, contender, fileFor(round), contender === ours ? run : undefined);
      }
      await bench.beforeTurn();
      return (await timed(() => shell.bytes([process.execPath, "-e", "0"]))).ms;
    });
    shell.close();
    return [{ work: "`respool checkpoint` as a process", samples, targets: [{ atMostTimes: 2.5, of: NODE }] }];
  },
};
