import assert from "node:assert/strict";
import { connect, stopDaemon } from "@respool/client";
import { timed } from "../../../scripts/lib/figures.ts";
import { DAEMON_SCRIPT } from "../../../scripts/lib/scratch.ts";
import { interleave } from "../interleave.ts";
import type { Scenario } from "../scenario.ts";
import { timeCheckpoint } from "../time-checkpoint.ts";
import { shadowGit } from "../tools/shadow-git.ts";
import { targetsFor } from "../trees.ts";

/** Edits one file while no daemon runs, then spawns one and takes a checkpoint, against shadow git's usual checkpoint. */
export const restart: Scenario = {
  name: "restart",
  runsOn: "every tree",
  async run(bench) {
    const { contenders, ours, fileFor } = await bench.recorded();
    const home = ours.recorder.store;
    const starts: number[] = [];
    const startAndCheckpoint = async (): Promise<string> => {
      starts.push((await timed(() => connect({ home, script: DAEMON_SCRIPT }))).ms);
      return ours.recorder.checkpoint();
    };

    const pair = contenders.filter((contender) => contender === ours || contender.name === shadowGit.name);
    const plan = { warmUps: 2, rounds: bench.rounds ?? 11 };
    const samples = await interleave(pair, plan, async (contender, round) => {
      if (contender !== ours) return timeCheckpoint(bench, contender, fileFor(round));
      assert.ok(await stopDaemon(home), "No daemon was running.");
      return timeCheckpoint(bench, ours, fileFor(round), startAndCheckpoint);
    });
    const targets = targetsFor(bench.tree, { large: [{ atMostTimes: 4 }] });
    return [
      { work: "From spawning the daemon to its first checkpoint", samples, targets },
      {
        work: "Of that, until the daemon is ready",
        samples: [{ name: ours.name, values: starts.slice(plan.warmUps) }],
      },
    ];
  },
};
