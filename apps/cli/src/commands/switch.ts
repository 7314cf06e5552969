import { Option } from "commander";
import type { Definition } from "../command.ts";
import { askingWhichSession, pinForMoves } from "../moves/questions.ts";
import { green, line } from "../terminal/text.ts";
import { misuse } from "../usage.ts";
import { conflictLines } from "../views/conflicts.ts";
import { moveLines } from "../views/move.ts";
import { skippedWarnings } from "../views/paths.ts";

export const definition: Definition<[name: string, ref?: string], { create?: boolean }> = {
  summary: "Move this checkout to another branch",
  description:
    "Moves the conversation and the files to a branch together. Work that is not captured yet is captured on the " +
    "branch that you leave, and is there when you come back.",
  arguments: { "<name>": "the branch", "[ref]": "with -c, the point that it starts from (default: now)" },
  options: [new Option("-c, --create", "create the branch first")],
  examples: [
    ["respool switch -c idea", "try something on a new branch"],
    ["respool switch -c retry HEAD~4", "start again from four messages back"],
    ["respool switch main", "go back"],
  ],
  async run(cli, [name, from], { create }) {
    if (cli.branch !== undefined) throw misuse("switch", "`switch` moves this checkout, so it takes no --branch.");
    if (from !== undefined && !create) throw misuse("switch", "Only a new branch, made with -c, starts from a ref.");
    if (create) {
      await pinForMoves(cli);
      await cli.withSession((session, options) => session.branch({ name, from }, options));
    }
    const reply = await askingWhichSession(cli, () =>
      cli.withSession((session, options) => session.switch({ to: name }, options)),
    );
    await cli.warn(...skippedWarnings(reply.skipped));
    const heading = line`Switched to ${create ? "the new " : ""}branch ${green(reply.branch)}`;
    const isSame = reply.changed.length + reply.messages.added + reply.messages.removed === 0;
    const lines = isSame ? [line`${heading}.`] : moveLines(heading, { ...reply, warnings: [] }, { added: "added" });
    return { reply, lines: [...lines, ...conflictLines(reply.conflicts)] };
  },
};
