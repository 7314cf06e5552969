import type { CallOptions, RewriteReply, SessionClient } from "@respool/client";
import type { Outcome } from "../command.ts";
import type { Invocation } from "../invocation.ts";
import type { Text } from "../terminal/text.ts";
import { conflictLines } from "../views/conflicts.ts";
import { moveLines, moveWarnings, reverseHint } from "../views/move.ts";
import { askingWhichSession } from "./questions.ts";

/** Sends a merge, a rebase or a pick, and tells what it did under `heading`. One that leaves conflicts is done. */
export async function rewrite(
  cli: Invocation,
  heading: Text,
  send: (session: SessionClient, options: CallOptions) => Promise<RewriteReply>,
): Promise<Outcome> {
  const reply = await askingWhichSession(cli, () => cli.withSession(send));
  await cli.warn(...moveWarnings(reply));
  const { changed, skipped, messages } = reply;
  const lines =
    changed.length + skipped.length + messages.added + messages.removed === 0
      ? ["The conversation and the files are as they were."]
      : moveLines(heading, reply, { added: "added", next: reverseHint("undo", cli.branch) });
  return { reply, lines: [...lines, ...conflictLines(reply.conflicts)] };
}
