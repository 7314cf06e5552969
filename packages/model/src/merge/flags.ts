import { messagesOf } from "../chat/conversation.ts";
import { bitOf, type Diverged, type Divergence, effectAt } from "../log/divergence.ts";
import { summarisedBy } from "../log/effect.ts";
import type { History, Point } from "../log/history.ts";
import type { OpId } from "../log/op.ts";
import { Meeting } from "./meeting.ts";

/** What a join kept that deserves a second look. */
export interface Flags {
  /** Messages whose authors had not seen a rewind that took back part of their context. */
  builtOnRewound: OpId[];
  /** Summaries of messages that were removed meanwhile, so they may repeat what was meant to go. */
  summariesOfRemoved: OpId[];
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
  return {
    builtOnRewound: [...stale],
    summariesOfRemoved: summariesOfRemoved(history, join, divergence),
    rewindsDisagree: rewinds.disagree,
  };
}

function summariesOfRemoved(history: History, join: Point, { ops, sides }: Divergence): OpId[] {
  const summaries = ops.filter(({ point }) => point.kind === "context.compacted");
  if (summaries.length === 0) return [];
  const removals = sides.map((_, side) =>
    lastingRemovals(
      history,
      ops.filter(({ seenBy }) => seenBy & bitOf(side)),
    ),
  );
  // If one side had seen both the summary and the removal, they met at an earlier join.
  const stale = summaries.filter(({ point, seenBy }) =>
    summarisedBy(history, point.id).some((message) =>
      removals.some((gone) => !((gone.get(message) ?? seenBy) & seenBy)),
    ),
  );
  const shown = new Set(stale.length > 0 ? messagesOf(history, join.chat) : []);
  return stale.map(({ point }) => point.id).filter((id) => shown.has(id));
}

/** The messages that `ops` took out and neither restored nor summarised, each with the sides that have seen it go. */
function lastingRemovals(history: History, ops: readonly Diverged[]): Map<OpId, bigint> {
  const gone = new Map<OpId, bigint>();
  for (const { point, seenBy } of ops) {
    const { added, removed } = effectAt(history, point);
    for (const { message } of removed) gone.set(message, seenBy);
    for (const { message } of added) for (const kept of [message, ...summarisedBy(history, message)]) gone.delete(kept);
  }
  return gone;
}
