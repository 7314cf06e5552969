import { branchBase, effectBetween, filesOf, mergeTrees, newMessages, type OpId, type Point } from "@respool/model";
import type { Call } from "../call.ts";
import { move } from "../move/move.ts";
import type { Scope } from "../scope.ts";
import { type Replay, replay, reusing } from "./replay.ts";
import type { Rewritten } from "./rewritten.ts";

/** Makes `onto` the start of this branch, and replays the branch's own messages after it, with their file changes. */
export function rebase(scope: Scope, call: Call, request: { onto: string; ifHead?: OpId }): Promise<Rewritten> {
  const { history } = scope.log;
  const { trees } = history;
  return move(scope, call, request.ifHead, () => {
    const onto = scope.resolve(request.onto);
    const finish: Replay["finish"] = (since) => ({ kind: "branch.rebased", body: { since, onto: onto.id } });
    const baseOf = (point: Point): Point => branchBase(history, point.id, onto.id, "files");
    return (present) => {
      const base = baseOf(scope.head);
      if (base.id === onto.id && newMessages(history, onto, scope.head).length === 0) {
        const warnings = [`${scope.branch} already builds on ${request.onto}.`];
        return replay(scope, call, present, { messages: [], tree: present.tree, finish, warnings });
      }

      // Each message's files are merged whole, and not change upon change, so a conflict that the branch later settled leaves no trace.
      const own = newMessages(history, scope.head, onto).map((shown) => ({ ...shown, files: filesOf(history, shown) }));
      const hasOneBase = !own[0] || baseOf(own[0].files).id === base.id;
      const merged = reusing((pair) => mergeTrees(trees, pair.slice(0, 64), onto.tree, pair.slice(64)));
      const messages = own.map(({ entry: { message }, files }) => {
        const tree = merged((hasOneBase ? base : baseOf(files)).tree + files.tree);
        return { author: history.point(message).author ?? call.author, message, tree };
      });
      const reset = (): void =>
        void scope.add(call.author, {
          kind: "branch.reset",
          body: { to: onto.id, ...effectBetween(history, scope.head, onto) },
        });
      return replay(scope, call, present, {
        reset,
        messages,
        tree: merged(base.tree + present.tree),
        finish,
        warnings: [],
      });
    };
  });
}
