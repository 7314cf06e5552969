import { Option } from "commander";
import type { Definition } from "../command.ts";
import { dim, green, line } from "../terminal/text.ts";
import { opId } from "../views/words.ts";

export const definition: Definition<[branch: string], { force?: boolean }> = {
  summary: "Turn a branch down, and remove its worktree",
  description:
    "Captures the branch's worktree, removes it, and takes the branch away. It refuses if the worktree holds " +
    "ignored files, which are not stored. `respool undo` brings the branch back.",
  arguments: { "<branch>": "the branch that has the work" },
  options: [new Option("--force", "also delete the worktree's ignored files, for good")],
  examples: [["respool discard agent/cache", "its ops stay in `respool log --all`"]],
  async run(cli, [source], { force }) {
    const reply = await cli.withSession((session, options) => session.discard({ source, force }, options));
    await cli.warn(...reply.warnings);
    const lines = [
      line`Discarded ${green(source)}, which was at ${opId(reply.head)}.`,
      ...reply.removed.map((dir) => `Removed ${dir}.`),
      dim("To get it back, run `respool undo`."),
    ];
    return { reply, lines };
  },
};
