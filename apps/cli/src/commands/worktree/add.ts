import type { AddWorktreeReply } from "@respool/client";
import { shellLine } from "@respool/model/shell-line";
import { Option } from "commander";
import type { Definition } from "../../command.ts";
import { bold, dim, green, line, type Text } from "../../terminal/text.ts";
import { skippedWarnings } from "../../views/paths.ts";

export const fromOption = (): Option => new Option("--from <ref>", "where the branch starts (default: the present)");

export const definition: Definition<[name: string, dir?: string], { from?: string }> = {
  summary: "Check a new branch out in a folder of its own",
  description:
    "Captures, starts the branch `agent/<name>`, and writes its files into a new or empty folder. Ignored files are " +
    "not copied, but the agents' hook settings are. If a removed worktree left that branch, it is checked out again.",
  arguments: {
    "<name>": "names the branch, and whoever works there",
    "[dir]": "a new or empty folder (default: <checkout>-<name>, beside this one)",
  },
  options: [fromOption()],
  examples: [
    ["respool worktree add docs", "make one beside this folder"],
    ["respool worktree add retry ../retry --from tests-pass", "start from an earlier point"],
  ],
  async run(cli, [name, dir], { from }) {
    const body = { name, dir: dir === undefined ? undefined : cli.path(dir), from };
    const reply = await cli.withSession((session, options) => session.addWorktree(body, options));
    await cli.warn(...skippedWarnings(reply.skipped));
    return { reply, lines: [addedLine(reply), dim(`To work there, run \`${shellLine(["cd", reply.dir])}\`.`)] };
  },
};

export function addedLine({ name, dir, branch, resumed }: AddWorktreeReply): Text {
  return line`Made worktree ${bold(name)} in ${dir}, on the ${resumed ? "existing" : "new"} branch ${green(branch)}.`;
}
