import { timed } from "../../../scripts/lib/figures.ts";
import { interleave } from "../interleave.ts";
import type { Scenario } from "../scenario.ts";

/** Stores the whole folder in an empty store. Making that store, and starting the daemon, are not timed. */
export const firstCapture: Scenario = {
  name: "first-capture",
  runsOn: "every tree",
  async run(bench) {
    const plan = { warmUps: 0, rounds: bench.rounds ?? 3 };
    const samples = await interleave(await bench.contenders(), plan, async (contender) => {
      const recorder = await contender.startOver();
      return (await timed(() => recorder.firstCapture())).ms;
    });
    return [{ work: "First capture", samples }];
  },
};
