import { entriesOf } from "../chat/conversation.ts";
import type { History, Point } from "./history.ts";
import type { OpId } from "./op.ts";
import { shownAs } from "./shown.ts";

/**
 * The user message that began the turn in which an op was made, which may be the op itself. What other agents were
 * asked meanwhile is passed over. Null before the first prompt.
 */
export function promptOf(history: History, point: Point): OpId | null {
  const otherAgents = new Set<string | null>();
  for (const entry of entriesOf(history, point.chat)) {
    const { kind, author } = history.point(entry.message);
    if (kind !== "message.appended" && kind !== "message.picked") continue;
    const reading = history.reading(entry.message);
    const message = reading.kind === "message.appended" ? reading.body : reading.body.message;
    // A recorded agent's prompts are in its own name.
    if (author !== point.author && (message?.role === "assistant" || message?.native?.row !== undefined))
      otherAgents.add(author);
    const isSpoken = message?.role === "user" && message.content.some(({ type }) => type !== "tool-result");
    if (isSpoken && !otherAgents.has(author)) return shownAs(history, entry);
  }
  return null;
}
