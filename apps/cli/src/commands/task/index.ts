import type { Family } from "../../command.ts";
import { definition as finish } from "./finish.ts";
import { definition as list } from "./list.ts";
import { definition as start } from "./start.ts";
import { definition as wait } from "./wait.ts";

export const definition: Family = {
  summary: "Run background work on a branch of its own",
  description:
    "A task forks the branch `task/<name>` while this one carries on. Its worker reads and records there, with " +
    "--branch. Its result comes back as one message, and never between a tool call and its result.",
  subcommands: { start, finish, list, wait },
  examples: [
    ['respool task start audit --prompt "Find unused exports"', "fork"],
    ['respool append --branch task/audit --role assistant "None"', "work there"],
    ["respool task finish audit", "deliver its last reply"],
  ],
};
