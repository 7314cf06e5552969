import type { Definition } from "../../command.ts";
import { bold, line } from "../../terminal/text.ts";

export const definition: Definition<[name: string]> = {
  summary: "Remove a guard",
  description: "Removes a guard, with the results that were kept for it.",
  arguments: { "<name>": "the guard's name" },
  examples: [["respool guard remove types", "merges no longer run it"]],
  async run(cli, [name]) {
    const reply = await cli.withSession((session, options) => session.removeGuard(name, options));
    return { reply, lines: [line`Removed the guard ${bold(name)}.`] };
  },
};
