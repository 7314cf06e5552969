import type { Outcome } from "../command.ts";
import type { Invocation } from "../invocation.ts";
import { dim, line } from "../terminal/text.ts";
import { actionText } from "../views/action.ts";
import { conflictLines } from "../views/conflicts.ts";
import { moveLines, moveWarnings, reverseHint } from "../views/move.ts";
import { opId } from "../views/words.ts";
import { originalAction } from "./original.ts";
import { askingWhichSession } from "./questions.ts";

/** One step back or forward through this author's rewinds, merges and rewrites. */
export async function step(cli: Invocation, direction: "undo" | "redo"): Promise<Outcome> {
  const reply = await askingWhichSession(cli, () =>
    cli.withSession((session, options) => session[direction]({}, options)),
  );
  await cli.warn(...moveWarnings(reply));
  if (cli.json) return { reply };
  // The step is made by now, so failing to name its action must not fail the command.
  const original = await originalAction(cli, reply.inverts).catch(() => undefined);
  const action = original ? actionText(original) : opId(reply.inverts);
  const heading = line`${direction === "undo" ? "Undid" : "Redid"} ${action}`;
  const next = reverseHint(direction === "undo" ? "redo" : "undo", cli.branch);
  if (original?.kind === "review.discarded") return { reply, lines: [line`${heading}.`, dim(next)] };
  return { reply, lines: [...moveLines(heading, reply, { next }), ...conflictLines(reply.conflicts)] };
}
