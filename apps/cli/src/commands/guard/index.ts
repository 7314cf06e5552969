import type { Family } from "../../command.ts";
import { definition as add } from "./add.ts";
import { definition as list } from "./list.ts";
import { definition as remove } from "./remove.ts";

export const definition: Family = {
  summary: "Keep checks that a merge must pass",
  description:
    "A guard is a command that runs on the merged files, in a scratch folder. If it fails, the merge is not made, " +
    "and the source branch gets its output as a message. Guards are kept in the home, for this folder with all its " +
    "sessions and worktrees, and are never shared.",
  subcommands: { add, list, remove },
  examples: [["respool guard add types -- npx tsc --noEmit", "no merge may break the types"]],
};
