import { Option } from "commander";
import type { Definition } from "../command.ts";
import { askingWhichSession } from "../moves/questions.ts";
import { misuse } from "../usage.ts";
import { conflictLines } from "../views/conflicts.ts";
import { moveLines, moveWarnings, reverseHint } from "../views/move.ts";
import { counted } from "../views/words.ts";

export const definition: Definition<[range?: string], { by?: string; dryRun?: boolean }> = {
  summary: "Take back some file changes, and keep later ones",
  description:
    "Takes back the file changes of one turn, of a range of messages or of one author, line by line. All other " +
    "work stays, and so do the messages: the conversation gains a note of what was taken back. Where edits " +
    "overlap, the file is left in conflict, and the revert still exits 0.",
  arguments: { "[range]": "A..B; or a message, for its whole turn; or one op that changed files; or a merge" },
  options: [
    new Option("--by <author>", "every change by this author"),
    new Option("--dry-run", "say what would change, and change nothing"),
  ],
  examples: [
    ["respool revert 4f2a91c0", "the turn of that prompt"],
    ["respool revert HEAD~9..HEAD~5", "the changes made during four messages"],
    ["respool revert --by codex --dry-run", "see what taking back one agent's work would do"],
  ],
  async run(cli, [range], { by, dryRun }) {
    if ((range === undefined) === (by === undefined)) throw misuse("revert", "Give either a range or --by.");
    const reply = await askingWhichSession(cli, () =>
      cli.withSession((session, options) => session.revert({ range, by, dryRun }, options)),
    );
    await cli.warn(...moveWarnings(reply));
    if (reply.changed.length + reply.skipped.length === 0) return { reply, lines: ["The files are as they were."] };
    // A dry run has no op to count for work that is not captured yet.
    const heading = dryRun ? "Would revert" : `Reverted ${counted(reply.reverts.length, "change")}`;
    const view = dryRun ? { most: Infinity } : { added: "added" as const, next: reverseHint("undo", cli.branch) };
    return { reply, lines: [...moveLines(heading, reply, view), ...conflictLines(reply.conflicts)] };
  },
};
