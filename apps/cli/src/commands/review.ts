import { Option } from "commander";
import type { Definition } from "../command.ts";
import { reviewLines } from "../views/review.ts";

export const definition: Definition<[branch: string], { stat?: boolean; rerun?: boolean }> = {
  summary: "Show a branch as one diff, with all that bears on merging it",
  description:
    "Captures the branch's checkout, then shows its prompts, the guards' results on the merged files, the conflicts " +
    "that a merge would leave, its approval, and one diff from its base. It is judged against the branch that you " +
    "are on, or from the branch itself against `main`. It exits 0 even if a guard fails.",
  arguments: { "<branch>": "the branch that has the work" },
  options: [
    new Option("--stat", "count the changed lines, and leave out the diff"),
    new Option("--rerun", "run the guards even if they have a result for these files"),
  ],
  examples: [["respool review agent/cache", "before `approve`, `merge` or `discard`"]],
  async run(cli, [source], flags) {
    const reply = await cli.withSession((session, options) => session.review({ source, ...flags }, options));
    return { reply, lines: reviewLines(reply, cli.out), paged: true };
  },
};
