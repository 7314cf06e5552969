import type { Definition } from "../command.ts";
import { dim } from "../terminal/text.ts";
import { tokensText } from "../views/compaction.ts";
import { reverseHint } from "../views/move.ts";
import { counted } from "../views/words.ts";

export const definition: Definition<[range: string]> = {
  summary: "Take a range of messages out of the conversation",
  description:
    "Takes just that range out of the conversation. The files stay, and so do the messages' ops. A reply and its " +
    "tool results are never split: the range widens to hold them.",
  arguments: { "<range>": "A..B, the messages after A up to and including B; or one message" },
  examples: [
    ["respool drop HEAD~6..HEAD~2", "forget a detour"],
    ["respool drop 4f2a91c0", "one message"],
  ],
  async run(cli, [range]) {
    const reply = await cli.withSession((session, options) => session.drop({ range }, options));
    await cli.warn(...reply.warnings);
    const heading = `Dropped ${counted(reply.messages.removed, "message")}: ${tokensText(reply.tokens)}.`;
    return { reply, lines: [heading, dim(reverseHint("undo", cli.branch))] };
  },
};
