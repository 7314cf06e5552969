import {
  carry,
  diffTrees,
  editsBehind,
  type History,
  INTO_MERGES,
  listed,
  type Message,
  type OpId,
  type Passage,
  type Point,
  stillToRevert,
} from "@respool/model";
import type { Call } from "../call.ts";
import type { ChangedPath } from "../changed-paths.ts";
import { move } from "../move/move.ts";
import { type ConflictedPath, conflictedPaths } from "../read/conflicts.ts";
import { afterCapture } from "../record/after-capture.ts";
import type { Rewritten } from "../rewrite/rewritten.ts";
import type { Scope } from "../scope.ts";
import { byAuthor, byRange } from "./choose.ts";

const MOST_PATHS_NOTED = 30;

export interface RevertRequest {
  range?: string;
  by?: string;
  dryRun?: boolean;
  ifHead?: OpId;
}

export interface Reverted extends Rewritten {
  /** The ops whose changes it takes back, newest first. */
  reverts: OpId[];
}

/** Takes back some file changes from the middle of history, line by line, and keeps all later work. */
export async function revert(
  scope: Scope,
  call: Call,
  { range = "", by, dryRun, ifHead }: RevertRequest,
): Promise<Reverted> {
  const { history } = scope.log;
  const { trees } = history;
  // Work that is not captured yet may be among what is meant.
  if (!dryRun) await afterCapture(scope, call, { ifHead }, () => {});
  return move(scope, call, dryRun ? ifHead : undefined, () => {
    const { includes, what } = by === undefined ? byRange(scope, range) : byAuthor(by);
    const edits = stillToRevert(history, editsBehind(history, scope.head.id, INTO_MERGES), includes);
    const reverts = edits.map(({ id }) => id);
    return (present) => {
      const tree = carry(
        trees,
        present.tree,
        edits.map((edit) => backOver(history, edit)),
      );
      const changes = diffTrees(trees, present.tree, tree);
      const conflicts = conflictedPaths(trees, tree);
      const warnings = changes.length > 0 ? [] : [`Nothing is left to take back of ${what}.`];
      return {
        changes,
        preview: dryRun ? (moved) => ({ ...moved, op: scope.head.id, reverts, conflicts, warnings }) : undefined,
        commit: (moved) => {
          if (changes.length === 0) return { ...moved, op: scope.head.id, reverts, conflicts, warnings };
          const body = { reverts, changes, message: noteOf(what, moved.changed, conflicts), added: [{}] };
          const op = scope.add(call.author, { kind: "session.reverted", body }).id;
          return { ...moved, op, reverts, messages: { added: 1, removed: 0 }, conflicts, warnings };
        },
      };
    };
  });
}

/** The change that inverts an edit. */
export function backOver(history: History, { tree, parents, id }: Point): Passage {
  return { from: tree, to: history.point(parents[0] ?? id).tree };
}

function noteOf(what: string, changed: readonly ChangedPath[], conflicts: readonly ConflictedPath[]): Message {
  const paths = changed.map(({ path, status }) => `${path} (${status})`);
  const lines = [
    `[Respool] Reverted ${what}. All other work was kept.`,
    `Files: ${listed(paths, MOST_PATHS_NOTED)}.`,
    ...(conflicts.length > 0
      ? [
          `In conflict: ${listed(
            conflicts.map(({ path }) => path),
            MOST_PATHS_NOTED,
          )}.`,
        ]
      : []),
  ];
  return { role: "user", content: [{ type: "text", text: lines.join("\n") }] };
}
