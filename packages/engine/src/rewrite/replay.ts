import {
  type Action,
  diffChats,
  diffTrees,
  filesOf,
  type Hash,
  type History,
  type Message,
  mergeTrees,
  type OpId,
  type Point,
  type Shown,
} from "@respool/model";
import type { Call } from "../call.ts";
import type { Move } from "../move/move.ts";
import { conflictedPaths } from "../read/conflicts.ts";
import type { Present } from "../record/capture.ts";
import type { Scope } from "../scope.ts";
import type { Rewritten } from "./rewritten.ts";

/** One message to put at the end of the conversation, with the files as they should be once it is said. */
export interface Replayed {
  author: string;
  tree: Hash;
  /** The op that holds it, or a new message. */
  message: OpId | Message;
  /** The ops that a new message is made of. */
  sources?: OpId[];
  isSummary?: boolean;
}

export interface Replay {
  /** Appends the op that the messages follow, if they do not follow the head. */
  reset?: () => void;
  messages: Replayed[];
  /** The files at the end, with any changes made after the last message. */
  tree: Hash;
  /** The last op, by which the whole is undone. */
  finish(since: OpId): Action & { kind: "branch.rebased" | "branch.picked" };
  warnings: string[];
}

/** Gives each message an op of its own, so that each is a point whose files match it. The disk moves once, to the end. */
export function replay(
  scope: Scope,
  call: Call,
  present: Present,
  { reset, messages, tree, finish, warnings }: Replay,
): Move<Rewritten> {
  const { history } = scope.log;
  const { trees } = history;
  const changes = diffTrees(trees, present.tree, tree);
  const record = (): void => {
    const since = scope.head.id;
    reset?.();
    for (const { author, message, sources, isSummary, tree: after } of messages) {
      const said = typeof message === "string" ? { added: [{ message, position: "end" }] } : { message, added: [{}] };
      const body = { ...said, changes: diffTrees(trees, scope.head.tree, after) };
      scope.add(
        author,
        isSummary
          ? { kind: "context.compacted", body: { ...body, continued: true } }
          : { kind: "message.picked", body },
        sources,
      );
    }
    const last = finish(since);
    last.body.changes = diffTrees(trees, scope.head.tree, tree);
    scope.add(call.author, last);
  };
  return {
    changes,
    commit: (moved) => {
      const before = scope.head;
      if (reset || messages.length + changes.length > 0) record();
      const { added, removed } = diffChats(history, before.chat, scope.head.chat);
      const counts = { added: added.length, removed: removed.length };
      return { ...moved, op: scope.head.id, messages: counts, conflicts: conflictedPaths(trees, tree), warnings };
    },
  };
}

/**
 * Messages that led to `end`, with their files merged onto a tree. Each message's files are merged whole, and not change
 * upon change, so a conflict that a later one settled leaves no trace.
 */
export function carried(
  history: History,
  messages: readonly Shown[],
  end: Point,
  baseOf: (point: Point) => Hash,
  onto: Hash,
): Replayed[] {
  const base = baseOf(end);
  const hasOneBase = !messages[0] || baseOf(filesOf(history, messages[0])) === base;
  let last: { from: Hash; tree: Hash } | undefined;
  return messages.map((shown) => {
    const files = filesOf(history, shown);
    // Most messages change no file.
    if (last?.from !== files.tree)
      last = { from: files.tree, tree: mergeTrees(history.trees, hasOneBase ? base : baseOf(files), onto, files.tree) };
    const { message } = shown.entry;
    return { author: history.point(message).author ?? "", message, tree: last.tree };
  });
}
