import type { CompactBody } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { tokenCount } from "../option-values.ts";
import { dim } from "../terminal/text.ts";
import { textArgument } from "../text-argument.ts";
import { misuse } from "../usage.ts";
import { compactionLines } from "../views/compaction.ts";
import { reverseHint } from "../views/move.ts";

export const definition: Definition<[range?: string], Pick<CompactBody, "summary" | "to" | "dryRun">> = {
  summary: "Replace a range of messages with a summary",
  description:
    "Replaces just that range, also one in the middle, with one message. The files stay. The summary is the one " +
    "that you give, else that of the home's summariser, else a digest made offline.\n\n" +
    "With --to, it chooses the ranges that cost least to lose, and keeps recent, pinned and system messages. " +
    "A reply and its tool results are never split.",
  arguments: { "[range]": "A..B, the messages after A up to and including B; or one message" },
  options: [
    new Option("--summary <text>", "the summary, or - to read it from standard input").conflicts("to"),
    new Option("--to <tokens>", "in place of a range: shrink to this size, such as 8000 or 50k").argParser(tokenCount),
    new Option("--dry-run", "say what would change, ask no summariser, and change nothing"),
  ],
  examples: [
    ["respool compact HEAD~20..HEAD~4", "summarise sixteen messages, and keep the last four"],
    ['respool compact ..4f2a91c0 --summary "Set up CI"', "everything up to a message, in your own words"],
    ["respool compact --to 50k --dry-run", "see what would go"],
  ],
  async run(cli, [range], { summary: given, to, dryRun }) {
    if ((range === undefined) === (to === undefined)) throw misuse("compact", "Give either a range or --to <tokens>.");
    const summary = await textArgument(cli, given);
    const reply = await cli.withSession((session, options) => session.compact({ range, to, summary, dryRun }, options));
    await cli.warn(...reply.warnings);
    const next = dryRun || reply.ranges.length === 0 ? [] : [dim(reverseHint("undo", cli.branch))];
    return { reply, lines: [...compactionLines(reply, cli.out.width), ...next] };
  },
};
