import type { RewindBody } from "@respool/client";
import { RespoolError } from "@respool/model/errors";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { askingWhichSession, confirmingRefusals, othersOf } from "../moves/questions.ts";
import { line } from "../terminal/text.ts";
import { conflictLines } from "../views/conflicts.ts";
import { moveLines, moveWarnings, partName, reverseHint } from "../views/move.ts";
import { opId } from "../views/words.ts";

type RewindOptions = Pick<RewindBody, "before" | "only" | "dryRun"> & { exact?: boolean; keepOthers?: boolean };

export const definition: Definition<[ref?: string], RewindOptions> = {
  summary: "Move chat and files back to any message",
  description:
    "Moves the conversation and the files to a point together. Work that is not captured yet is captured first, " +
    "so `respool undo` brings everything back.\n\n" +
    "With no ref, on a terminal, it opens a picker that shows each message and what would change. " +
    "There, `b` switches between a message and just before it, and `o` between both halves, files and chat.",
  arguments: { "[ref]": "the point to go to" },
  options: [
    new Option("--before", "go to just before that op"),
    new Option("--only <part>", "move one half, and leave the other").choices(["files", "chat"]),
    new Option("--dry-run", "say what would change, and change nothing"),
    new Option("--exact", "go on even if it takes back another session's work, or crosses a change of git branch"),
    new Option("--keep-others", "take back only your own messages and lines").conflicts("exact"),
  ],
  examples: [
    ["respool rewind", "pick a message"],
    ["respool rewind 4f2a91c0 --before", "take back a prompt, and all that followed"],
    ["respool rewind HEAD~2 --dry-run", "see what going back two messages would do"],
    ["respool rewind tests-pass --only files", "restore the files, and keep the chat"],
  ],
  async run(cli, [to], { exact, keepOthers, ...rest }) {
    if (to === undefined && !cli.interactive) {
      const hint =
        "Find one with `respool log`, then run `respool rewind <ref>`. On a terminal, no ref opens a picker.";
      throw new RespoolError("USAGE", "Name the point to rewind to.", hint);
    }
    const wanted = { ...rest, others: othersOf({ exact, keepOthers }) };
    const body =
      to === undefined ? await (await import("../moves/pick-rewind.ts")).pickRewind(cli, wanted) : { ...wanted, to };
    const reply = await askingWhichSession(cli, () =>
      confirmingRefusals(cli, body, (sent) => cli.withSession((session, options) => session.rewind(sent, options))),
    );
    await cli.warn(...moveWarnings(reply));
    const heading = line`${body.dryRun ? "Would rewind" : "Rewound"} ${partName(body.only)} to ${opId(reply.to)}`;
    const lines = body.dryRun
      ? moveLines(heading, reply, { most: Infinity })
      : moveLines(heading, reply, { next: reverseHint("undo", cli.branch) });
    return { reply, lines: [...lines, ...conflictLines(reply.conflicts)] };
  },
};
