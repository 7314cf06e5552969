import { Option } from "commander";
import type { Definition } from "../command.ts";
import { rewrite } from "../moves/rewrite.ts";
import { editPlan } from "../plan/edit-plan.ts";
import { printPlan, sendPlanFile } from "../plan/plans.ts";
import { green, line } from "../terminal/text.ts";
import { misuse } from "../usage.ts";

interface RebaseOptions {
  interactive?: boolean;
  root?: boolean;
  plan?: string;
  printPlan?: boolean;
}

export const definition: Definition<[ref?: string], RebaseOptions> = {
  summary: "Replay messages onto another point, or rewrite them by a plan",
  description:
    "Replays this branch's own messages after another point, with their file changes. Where edits overlap, the file " +
    "is left in conflict, and the rebase still exits 0.\n\n" +
    "With -i, it opens a plan of the messages after the ref in `$VISUAL` or `$EDITOR`. There you can pick, drop, squash, " +
    "reword and reorder them. A `reword` line with no text opens the editor again, on that message. If the plan is " +
    "refused, it is kept in a file.",
  arguments: { "[ref]": "the point to replay onto; with a plan, the point after which it starts" },
  options: [
    new Option("-i, --interactive", "edit a plan, and carry it out"),
    new Option("--root", "in place of a ref: the plan covers the whole conversation"),
    new Option("--plan <file>", "carry out this plan as it is, or - to read it from standard input"),
    new Option("--print-plan", "print the plan that -i starts from, and change nothing").conflicts("plan"),
  ],
  examples: [
    ["respool rebase main", "build on what main has now"],
    ["respool rebase -i HEAD~5", "rewrite the last five messages"],
    ["respool rebase --print-plan HEAD~5 > plan", "write a plan for a program to edit"],
    ["respool rebase --plan plan", "carry it out"],
  ],
  async run(cli, [ref], { interactive, root, plan, printPlan: prints }) {
    const hasPlan = interactive || prints || plan !== undefined;
    if (root && (ref !== undefined || !hasPlan)) throw misuse("rebase", "--root takes the place of a plan's ref.");
    if (ref === undefined && !root && plan === undefined) {
      throw misuse(
        "rebase",
        hasPlan ? "Name the point after which the plan starts." : "Name the point to rebase onto.",
      );
    }
    if (!hasPlan) {
      const heading = line`Rebased onto ${green(ref ?? "")}`;
      return rewrite(cli, heading, (session, options) => session.rebase({ onto: ref }, options));
    }
    // A session's id is a prefix of its first op's.
    const from = root ? (await cli.withSession((session, options) => session.status(options))).session : ref;
    if (from === undefined || plan !== undefined) return sendPlanFile(cli, plan ?? "-", from);
    return prints ? printPlan(cli, from) : editPlan(cli, from);
  },
};
