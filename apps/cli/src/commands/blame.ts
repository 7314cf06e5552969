import type { Definition } from "../command.ts";
import { withPath } from "../path-argument.ts";
import { blameLines } from "../views/blame.ts";

export const definition: Definition<[path: string, ref?: string]> = {
  summary: "Show the change and the prompt behind each line",
  description:
    "For each line of a file, gives the change that first wrote it, its author, and the user message that began " +
    "that turn. Lines are followed through renames, merges, rebases, rewinds and reverts.",
  arguments: {
    "<path>": "the file, from the working directory",
    "[ref]": "the point (default: the file as it is now)",
  },
  examples: [
    ["respool blame src/cart.ts", "why each line is there"],
    ["respool blame src/cart.ts HEAD~10 --json", "the same, ten messages ago"],
  ],
  async run(cli, [given, at]) {
    const reply = await withPath(cli, given, (path) =>
      cli.withSession((session, options) => session.blame({ path, at }, options)),
    );
    await cli.warn(...(reply.warnings ?? []));
    return { reply, lines: blameLines(reply, cli.out.width), paged: true };
  },
};
