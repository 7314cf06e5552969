import { type Body, diffTrees, incoming, mergeTrees, type OpId, type Part, RespoolError } from "@respool/model";
import type { Call } from "../call.ts";
import { move } from "../move/move.ts";
import { conflictedPaths } from "../read/conflicts.ts";
import { leftOut, type Rewritten } from "../rewrite/rewritten.ts";
import type { Scope } from "../scope.ts";
import { summaryMessage } from "../summary/summarise.ts";

export interface MergeRequest {
  from: string;
  summary?: string;
  only?: Part;
  ifHead?: OpId;
}

/** Brings in a branch's files, three ways, and its messages or one summary in their place. */
export async function merge(
  scope: Scope,
  call: Call,
  { from, summary, only, ifHead }: MergeRequest,
): Promise<Rewritten> {
  const { history } = scope.log;
  const { trees } = history;
  if (summary !== undefined && only === "files") {
    throw new RespoolError(
      "BAD_REQUEST",
      "A summary is a message, and `--only files` brings none.",
      "Leave one of them out.",
    );
  }
  return move(scope, call, ifHead, () => {
    const source = scope.resolve(from);
    return (present) => {
      const { messages, rewound, baseOf } = incoming(history, scope.head, source);
      const tree = only === "chat" ? present.tree : mergeTrees(trees, baseOf(source), present.tree, source.tree);
      const changes = diffTrees(trees, present.tree, tree);
      const taken = only === "files" ? [] : messages;
      const isNew = changes.length + taken.length > 0;

      const body: Body<"branch.merged"> = { from: source.id, source: from.slice(0, 200), only, changes };
      if (summary !== undefined) Object.assign(body, { message: summaryMessage(summary), added: [{}] });
      else if (taken.length > 0) body.added = taken.map(({ entry }) => ({ message: entry.message, position: "end" }));
      return {
        changes,
        commit: (moved) => ({
          ...moved,
          op: (isNew ? scope.add(call.author, { kind: "branch.merged", body }) : scope.head).id,
          messages: { added: isNew ? (body.added?.length ?? 0) : 0, removed: 0 },
          conflicts: conflictedPaths(trees, tree),
          warnings: isNew ? leftOut(rewound, scope.branch) : [`${from} has nothing that ${scope.branch} lacks.`],
        }),
      };
    };
  });
}
