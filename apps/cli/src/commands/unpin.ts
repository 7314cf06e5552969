import type { Definition } from "../command.ts";
import { line } from "../terminal/text.ts";
import { opId } from "../views/words.ts";

export const definition: Definition<[ref: string]> = {
  summary: "Let automatic compaction take a message again",
  description: "Takes a pin away. `respool context --stats` lists the pinned messages.",
  arguments: { "<ref>": "the message" },
  examples: [["respool unpin 4f2a91c0", "it no longer matters"]],
  async run(cli, [ref]) {
    const reply = await cli.withSession((session, options) => session.unpin({ ref }, options));
    return { reply, lines: [line`Unpinned message ${opId(reply.message)}.`] };
  },
};
