import { filesOf, mergeTrees, messagesOf, type OpId, type Point } from "@respool/model";
import type { Call } from "../call.ts";
import { move } from "../move/move.ts";
import type { Scope } from "../scope.ts";
import { namesTip, parseRange, resolveRange } from "./range.ts";
import { replay, reusing } from "./replay.ts";
import type { Rewritten } from "./rewritten.ts";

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
    const shown = namesTip(scope, to) ? last : firstShown(scope, last);
    // The results of a reply's calls come after it, so look at its branch as it stands if that still holds the message.
    const tip = scope.on(shown.branch).tip;
    const within = [...messagesOf(history, tip.chat)].includes(last.id) ? tip : shown;
    const { messages, start, end, before, after, warnings } = resolveRange(scope, range, within);
    return (present) => {
      const here = new Set(messagesOf(history, scope.head.chat));
      const picked = messages.slice(start, end).filter(({ entry }) => !here.has(entry.message));
      const onPresent = reusing((tree) => mergeTrees(history.trees, before.tree, present.tree, tree));
      const known = end - start - picked.length;
      return replay(scope, call, present, {
        messages: picked.map((said) => ({
          author: said.author,
          message: said.entry.message,
          tree: onPresent(filesOf(history, said).tree),
        })),
        tree: onPresent(after.tree),
        finish: (since) => ({ kind: "branch.picked", body: { since, from: after.id } }),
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
