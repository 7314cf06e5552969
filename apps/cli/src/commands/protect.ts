import { Option } from "commander";
import type { Definition } from "../command.ts";
import { green, line } from "../terminal/text.ts";

export const definition: Definition<[branch: string], { off?: boolean }> = {
  summary: "Make merges into a branch need an approval",
  description:
    "On this daemon, a merge into the branch then needs an approval of the exact head that it brings in, and " +
    "`pick`, `rebase` and `rewind` cannot bring in another branch's work. It does not stop edits made on the " +
    "branch itself, or an agent that has your shell.",
  arguments: { "<branch>": "a branch of this session; `main` counts for all the folder's sessions" },
  options: [new Option("--off", "lift the protection")],
  examples: [
    ["respool protect main", "merges need `respool approve`"],
    ["respool protect --off main", "they no longer do"],
  ],
  async run(cli, [target], { off }) {
    const reply = await cli.withSession((session, options) => session.protect({ target, off }, options));
    const state = off ? "is not protected." : "is protected: a merge into it needs an approval.";
    return { reply, lines: [line`${green(target)} ${state}`] };
  },
};
