import type { Definition } from "../../command.ts";
import { table } from "../../terminal/layout.ts";
import { bold, dim, green } from "../../terminal/text.ts";
import { opId } from "../../views/words.ts";

export const definition: Definition = {
  summary: "List the worktrees",
  description: "Lists this session's worktrees, then those that other sessions made from this folder.",
  examples: [["respool worktree list", "see where each agent works"]],
  async run(cli) {
    const reply = await cli.withSession((session, options) => session.worktrees(options));
    const hasSeveralSessions = new Set(reply.worktrees.map(({ session }) => session)).size > 1;
    const rows = reply.worktrees.map(({ name, branch, head, dir, session, missing, running }) => {
      const notes = [hasSeveralSessions && `session ${session}`, missing && "deleted", running.length > 0 && "running"];
      const said = notes.filter(Boolean).join(", ");
      return [bold(name), green(branch), opId(head), dir, ...(said ? [dim(said)] : [])];
    });
    return { reply, lines: rows.length > 0 ? table(rows) : ["No worktrees. `respool worktree add <name>` makes one."] };
  },
};
