import { conversationAt, type Hash, incoming, mergeTrees, type OpId, type Point, placesIn } from "@respool/model";
import type { Call } from "../call.ts";
import { move } from "../move/move.ts";
import { requireNoOutsideWork } from "../review/protection.ts";
import type { Scope } from "../scope.ts";
import { isMessage, namesTip, parseRange, resolveRange } from "./range.ts";
import { carried, replay } from "./replay.ts";
import type { Rewritten } from "./rewritten.ts";

/** How far after a message that has left its branch the rest of its unit is looked for, and the ops that lead there. */
const LOOK_AHEAD = 200;
const RECORDING = new Set(["message.appended", "message.picked", "file.patched", "snapshot.taken", "git.moved"]);

/** Replays a range of messages from anywhere in the log at the end of this conversation, with their file changes. */
export function pick(
  scope: Scope,
  call: Call,
  { range, ifHead }: { range: string; ifHead?: OpId },
): Promise<Rewritten> {
  const { history } = scope.log;
  return move(scope, call, ifHead, () => {
    const { to } = parseRange(range);
    const last = scope.resolve(to);
    const { messages, start, end, before, after, since, warnings } = resolveRange(
      scope,
      range,
      namesTip(scope, to) ? last : holderOf(scope, last),
    );
    requireNoOutsideWork(scope, after);
    // From a point on another line, as in `main..side`, the changes are those that it lacks.
    const baseOf = since ? incoming(history, since, after).baseOf : (): Hash => before.tree;
    return (present) => {
      const placeOf = placesIn(history, scope.head.chat);
      const picked = messages.slice(start, end).filter(({ entry }) => placeOf(entry.message) === undefined);
      const known = end - start - picked.length;
      return replay(scope, call, present, {
        messages: carried(history, picked, after, baseOf, present.tree),
        tree: mergeTrees(history.trees, baseOf(after), present.tree, after.tree),
        finish: (head) => ({ kind: "branch.picked", body: { since: head, from: after.id } }),
        warnings:
          known > 0
            ? [...warnings, `${known} of those messages ${known === 1 ? "is" : "are"} already in this conversation.`]
            : warnings,
      });
    };
  });
}

/** The point at which an op's message entered a conversation: its own, but for a task's result, which is delivered. */
function firstShown({ log: { history, index } }: Scope, point: Point): Point {
  for (const id of point.kind === "task.finished" ? index.ofKinds(["task.delivered"]) : []) {
    const { kind, body } = history.reading(id);
    if (kind === "task.delivered" && body.added?.[0]?.message === point.id) return history.point(id);
  }
  return point;
}

/** The results of a reply's calls come after it, so this gives a later point that still holds `last`. */
function holderOf(scope: Scope, last: Point): Point {
  const { history, index } = scope.log;
  const { tip } = scope.on(last.branch);
  if (conversationAt(history, tip).some((shown) => isMessage(shown, last))) return tip;
  let holder = firstShown(scope, last);
  for (const { id } of index.after(index.seqOf(holder.id) ?? 0, LOOK_AHEAD)) {
    const point = history.point(id);
    if (point.parents[0] === holder.id && point.branch === holder.branch && RECORDING.has(point.kind)) holder = point;
  }
  return holder;
}
