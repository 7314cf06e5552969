import assert from "node:assert/strict";
import type { OpId } from "@respool/model";
import type { Turn } from "./turn.ts";

/** Of the messages that were `open` to an action, it `took` a call and its result together. Ids that repeat in `chat` are passed over. */
export function checkWholeUnits(turn: Turn, open: OpId[], took: OpId[], chat = open): void {
  const uses = new Map<string, { type: string; message: OpId }[]>();
  for (const message of chat) {
    for (const block of turn.blocksOf(message))
      if ("id" in block) uses.set(block.id, [...(uses.get(block.id) ?? []), { type: block.type, message }]);
  }
  for (const [call, result, more] of uses.values()) {
    if (more || call?.type !== "tool-call" || result?.type !== "tool-result") continue;
    if (open.includes(call.message) && open.includes(result.message))
      assert.equal(took.includes(call.message), took.includes(result.message), "a call was parted from its result");
  }
}
