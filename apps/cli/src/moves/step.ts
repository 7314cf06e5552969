import type { Outcome } from "../command.ts";
import type { Invocation } from "../invocation.ts";
import { line } from "../terminal/text.ts";
import { conflictLines } from "../views/conflicts.ts";
import { moveLines, moveWarnings } from "../views/move.ts";
import { opId } from "../views/words.ts";
import { askingWhichSession } from "./questions.ts";

/** One step back or forward through this author's rewinds. */
export async function step(cli: Invocation, direction: "undo" | "redo"): Promise<Outcome> {
  const reply = await askingWhichSession(cli, () =>
    cli.withSession((session, options) => session[direction]({}, options)),
  );
  await cli.warn(...moveWarnings(reply));
  const inverted = opId(reply.inverts);
  const heading = direction === "undo" ? line`Undid ${inverted}` : line`Redid what ${inverted} undid`;
  const next = `To reverse this, run \`respool ${direction === "undo" ? "redo" : "undo"}\`.`;
  return { reply, lines: [...moveLines(heading, reply, { next }), ...conflictLines(reply.conflicts)] };
}
