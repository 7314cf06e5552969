import type { Definition } from "../command.ts";
import { rewrite } from "../moves/rewrite.ts";

export const definition: Definition<[range: string]> = {
  summary: "Replay some messages here, with their file changes",
  description:
    "Adds a range of messages from anywhere in the log at the end of this conversation, and merges in the file " +
    "changes made during them. A reply and its tool results are never split: the range widens to hold them. Where " +
    "edits overlap, the file is left in conflict, and the pick still exits 0.",
  arguments: { "<range>": "A..B, the messages after A up to and including B; or one message" },
  examples: [
    ["respool pick idea~2..idea", "the last two messages of a branch"],
    ["respool pick 4f2a91c0", "one message, also one that was rewound"],
  ],
  run: (cli, [range]) => rewrite(cli, `Picked ${range}`, (session, options) => session.pick({ range }, options)),
};
