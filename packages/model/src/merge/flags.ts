import { effectAt } from "../log/divergence.ts";
import type { History, Point } from "../log/history.ts";
import type { OpId } from "../log/op.ts";
import { Meeting } from "./meeting.ts";

/** What a join kept that deserves a second look. */
export interface Flags {
  /** Messages whose authors had not seen a rewind that took back part of their context. */
  builtOnRewound: OpId[];
  /** Concurrent rewinds did not go back along one line, so chat and files may not match. */
  rewindsDisagree: boolean;
}

export function flagsOf(history: History, join: Point): Flags {
  const { divergence, rewinds } = Meeting.of(history, join.parents);
  const seenBy = new Map(divergence.ops.map(({ point, seenBy }) => [point.id, seenBy]));
  const undone = new Set<OpId>();
  const stale = new Set<OpId>();
  for (const rewind of divergence.ops.toReversed()) {
    if (!rewind.point.kind.startsWith("session.") || undone.has(rewind.point.id)) continue;
    const { body } = history.reading(rewind.point.id);
    if ("inverts" in body) undone.add(body.inverts);
    const [oldest] = effectAt(history, rewind.point).removed;
    if (!oldest) continue;
    // Every side has seen a message from before they parted.
    const hadIt = seenBy.get(oldest.by) ?? -1n;
    for (const { point, seenBy } of divergence.ops) {
      if (point.kind === "message.appended" && !point.problem && !(seenBy & rewind.seenBy) && seenBy & hadIt)
        stale.add(point.id);
    }
  }
  return { builtOnRewound: [...stale], rewindsDisagree: rewinds.disagree };
}
