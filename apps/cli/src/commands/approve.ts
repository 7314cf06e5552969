import { toPaste } from "@respool/model/shell-line";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { dim, green, line } from "../terminal/text.ts";
import { opId } from "../views/words.ts";

export const definition: Definition<[branch: string], { head?: string }> = {
  summary: "Approve a branch's head, for a merge into a protected branch",
  description:
    "Captures the branch's checkout, and approves its head. An author of its work cannot, and new work voids the " +
    "approval. It counts only on this daemon.",
  arguments: { "<branch>": "the branch that has the work" },
  options: [new Option("--head <id>", "refuse if the branch has work after this, the head that you reviewed")],
  examples: [["respool approve agent/cache --head 3f9a01c2", "approve just what `review` showed"]],
  async run(cli, [source], { head }) {
    const reply = await cli.withSession((session, options) => session.approve({ source, head }, options));
    const next = dim(`To bring it in, run ${toPaste("respool merge", [source])}.`);
    return { reply, lines: [line`Approved ${green(source)} at ${opId(reply.head)}.`, next] };
  },
};
