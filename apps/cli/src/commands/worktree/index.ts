import type { Family } from "../../command.ts";
import { definition as add } from "./add.ts";
import { definition as list } from "./list.ts";
import { definition as remove } from "./remove.ts";
import { definition as run } from "./run.ts";

export const definition: Family = {
  summary: "Give an agent a folder and a branch of its own",
  description:
    "A worktree is another checkout of this session, on the branch `agent/<name>`. It shares the one store, and " +
    "what is done there is credited to its name.",
  subcommands: { add, run, list, remove },
  examples: [
    ["respool worktree run fix-login -- claude", "run an agent in a new one"],
    ["respool worktree add docs", "make one beside this folder"],
    ["respool worktree remove docs", "delete its folder, and keep its branch"],
  ],
};
