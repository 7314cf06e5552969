import type { Definition } from "../command.ts";
import { line } from "../terminal/text.ts";
import { opId } from "../views/words.ts";

export const definition: Definition<[ref: string]> = {
  summary: "Keep a message out of automatic compaction",
  description:
    "Keeps a message out of the ranges that `respool compact --to` chooses, on every branch. A range that you name " +
    "yourself can still hold it.",
  arguments: { "<ref>": "the message" },
  examples: [
    ["respool pin HEAD", "the last message"],
    ["respool pin 4f2a91c0", "one from the log"],
  ],
  async run(cli, [ref]) {
    const reply = await cli.withSession((session, options) => session.pin({ ref }, options));
    return { reply, lines: [line`Pinned message ${opId(reply.message)}. \`respool compact --to\` will keep it.`] };
  },
};
