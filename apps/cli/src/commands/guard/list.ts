import { shellLine } from "@respool/model/shell-line";
import type { Definition } from "../../command.ts";
import { table } from "../../terminal/layout.ts";
import { bold, dim } from "../../terminal/text.ts";

export const definition: Definition = {
  summary: "List this folder's guards",
  description: "Lists the guards in the order in which they run, which is by name.",
  examples: [["respool guard list", "see what a merge must pass"]],
  async run(cli) {
    const reply = await cli.withSession((session, options) => session.guards(options));
    const rows = reply.guards.map(({ name, command, timeout, onCheckpoint }) => [
      bold(name),
      dim(`${onCheckpoint ? "merges and labels" : "merges"}, ${timeout} s`),
      shellLine(command),
    ]);
    return { reply, lines: rows.length > 0 ? table(rows) : ["No guards. `respool guard add` makes one."] };
  },
};
