import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { timed } from "../../../scripts/lib/figures.ts";
import { BARE_ROUTE, BARE_WARM_UPS, startBareRoute } from "../bare-route.ts";
import { edit } from "../edit.ts";
import { interleave } from "../interleave.ts";
import type { Scenario } from "../scenario.ts";
import { timeCheckpoint } from "../time-checkpoint.ts";
import { shadowGit } from "../tools/shadow-git.ts";
import { targetsFor } from "../trees.ts";

const MESSAGE = { role: "user", content: "An edit." } as const;

/** Edits one file, and at once takes a checkpoint. A bare route takes turns too, and shows what the request and one sync cost. */
export const checkpoint: Scenario = {
  name: "checkpoint",
  runsOn: "every tree",
  async run(bench) {
    const { contenders, fileFor } = await bench.recorded();
    const [bare, bareDir] = [await startBareRoute(bench.scratch), bench.scratch.folder("edited")];
    for (let left = BARE_WARM_UPS; left > 0; left--) await bare.session.append(MESSAGE);
    writeFileSync(join(bareDir, "file"), "");
    const timeBare = async (): Promise<number> => {
      await bench.beforeTurn();
      edit(bareDir, "file");
      return (await timed(() => bare.session.append(MESSAGE))).ms;
    };

    const plan = { warmUps: 5, rounds: bench.rounds ?? 51 };
    const all = await interleave([...contenders, { name: BARE_ROUTE }], plan, (contender, round) =>
      "recorder" in contender ? timeCheckpoint(bench, contender, fileFor(round)) : timeBare(),
    ).finally(bare.close);
    const targets = targetsFor(bench.tree, {
      small: [{ timesBetter: 5 }],
      large: [{ timesBetter: 20 }, { timesBetter: 75, than: shadowGit.name }],
    });
    return [
      { work: "Checkpoint of one edit", samples: all.slice(0, -1), targets },
      { work: "The same, against one durable insert", samples: [...all.slice(0, 1), ...all.slice(-1)] },
    ];
  },
};
