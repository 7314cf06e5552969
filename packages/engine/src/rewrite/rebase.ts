import { effectBetween, incoming, mergeTrees, type OpId } from "@respool/model";
import type { Call } from "../call.ts";
import { move } from "../move/move.ts";
import { requireNoOutsideWork } from "../review/protection.ts";
import type { Scope } from "../scope.ts";
import { carried, type Replay, replay } from "./replay.ts";
import { leftOut, type Rewritten } from "./rewritten.ts";

/** Makes `onto` the start of this branch, and replays the branch's own messages after it, with their file changes. */
export function rebase(scope: Scope, call: Call, request: { onto: string; ifHead?: OpId }): Promise<Rewritten> {
  const { history } = scope.log;
  const { trees } = history;
  return move(scope, call, request.ifHead, () => {
    const onto = scope.resolve(request.onto);
    requireNoOutsideWork(scope, onto);
    const finish: Replay["finish"] = (since) => ({ kind: "branch.rebased", body: { since, onto: onto.id } });
    return (present) => {
      const lacking = incoming(history, scope.head, onto);
      if (lacking.messages.length + lacking.rewound === 0 && lacking.baseOf(onto) === onto.tree) {
        const warnings = [`${scope.branch} already builds on ${request.onto}.`];
        return replay(scope, call, present, { messages: [], tree: present.tree, finish, warnings });
      }

      const own = incoming(history, onto, scope.head);
      const messages = carried(history, own.messages, scope.head, own.baseOf, onto.tree);
      const reset = (): void =>
        void scope.add(call.author, {
          kind: "branch.reset",
          body: { to: onto.id, ...effectBetween(history, scope.head, onto) },
        });
      return replay(scope, call, present, {
        reset,
        messages,
        tree: mergeTrees(trees, own.baseOf(scope.head), onto.tree, present.tree),
        finish,
        warnings: leftOut(own.rewound, request.onto),
      });
    };
  });
}
