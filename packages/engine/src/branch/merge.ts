import {
  type Body,
  diffTrees,
  type History,
  type Incoming,
  incoming,
  mergeTrees,
  type OpId,
  type Part,
  type Point,
  RespoolError,
  visibleChanges,
} from "@respool/model";
import type { Call } from "../call.ts";
import { pendingGuards } from "../guard/enforce.ts";
import { guardsOf } from "../guard/guards.ts";
import { afterPending, Pending } from "../guard/pending.ts";
import { type Move, move } from "../move/move.ts";
import { conflictedPaths } from "../read/conflicts.ts";
import { messagesAt } from "../read/context.ts";
import type { Present } from "../record/capture.ts";
import { requireApproval, requireNoWorkSince } from "../review/approval.ts";
import { captureBranch } from "../review/source.ts";
import { leftOut, type Rewritten } from "../rewrite/rewritten.ts";
import { isLive, type Scope } from "../scope.ts";
import type { Excerpt } from "../summary/digest.ts";
import { summarise, summaryMessage } from "../summary/summarise.ts";

export interface MergeRequest {
  from: string;
  /** The point of `from` that was reviewed. */
  head?: string;
  summary?: string;
  squash?: boolean;
  only?: Part;
  ifHead?: OpId;
}

/**
 * Brings in a branch's files, three ways, and its messages or one summary in their place. The result must pass the
 * project's guards, and a protected branch needs an approval.
 */
export async function merge(scope: Scope, call: Call, request: MergeRequest): Promise<Rewritten> {
  const { from, squash, only, ifHead } = request;
  const { history } = scope.log;
  const { trees } = history;
  const into = scope.branch;
  let { summary } = request;
  if ((summary !== undefined || squash) && only === "files") {
    throw new RespoolError(
      "BAD_REQUEST",
      "A summary is a message, and `--only files` brings none.",
      "Leave one of them out.",
    );
  }
  if (from !== into && isLive(scope.log, from)) await captureBranch(scope, call, from);

  const decide = (source: Point, present: Present): Move<Rewritten> => {
    const brought = incoming(history, scope.head, source);
    const { messages, rewound, baseOf } = brought;
    const tree = only === "chat" ? present.tree : mergeTrees(trees, baseOf(source), present.tree, source.tree);
    const changes = diffTrees(trees, present.tree, tree);
    const taken = only === "files" ? [] : messages;
    const isNew = changes.length + taken.length > 0;

    const guards = changes.length > 0 ? guardsOf(scope) : [];
    const what = `the merge of ${from} into ${into}`;
    const pending = pendingGuards(scope, call, { guards, tree, what, branch: source.branch });
    if (pending) throw pending;
    if (isNew) requireApproval(scope, source);
    if (isNew && squash && summary === undefined) {
      throw new Pending(async () => {
        summary = await summarise(scope.engine, call.work, excerptOf(history, source, brought));
      });
    }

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
        warnings: isNew ? leftOut(rewound, into) : [`${from} has nothing that ${into} lacks.`],
      }),
    };
  };

  // Read once: what the branch gains while the guards run is not part of this merge.
  let pinned: Point | undefined;
  return afterPending(() =>
    move(scope, call, ifHead, () => {
      if (scope.branch !== into) {
        const message = `The checkout went from ${into} to ${scope.branch} during the merge.`;
        throw new RespoolError("HEAD_MOVED", message, "Switch back, and merge again. Nothing was changed.");
      }
      const source = pinned ?? scope.resolve(from);
      pinned = source;
      if (request.head !== undefined) requireNoWorkSince(scope, from, scope.resolve(request.head), source);
      return (present) => decide(source, present);
    }),
  );
}

function excerptOf(history: History, source: Point, { messages, baseOf }: Incoming): Excerpt {
  const brought = new Set(messages.map(({ op }) => op));
  const changes = visibleChanges(diffTrees(history.trees, baseOf(source), source.tree));
  return {
    // A guard's complaint was settled by the time that the merge is made.
    messages: messagesAt(history, source).filter(
      ({ op }) => brought.has(op) && history.point(op).kind !== "review.failed",
    ),
    changed: changes.map(({ path }) => path),
  };
}
