import type { Definition } from "../command.ts";
import { step } from "../moves/step.ts";

export const definition: Definition = {
  summary: "Take back your latest rewind, merge or rewrite",
  description:
    "Takes back your latest rewind, merge, rebase, pick, compaction, drop or task delivery on this branch. " +
    "Repeat it to step further back. Work done since stays; where it " +
    "overlaps what comes back, the file is left in conflict, and the undo still exits 0.",
  examples: [
    ["respool undo", "bring back what a rewind took"],
    ["respool undo --author agent", "take back another author's rewind"],
  ],
  run: (cli) => step(cli, "undo"),
};
