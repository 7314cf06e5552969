import {
  backOver,
  carry,
  diffTrees,
  editsBehind,
  INTO_MERGES,
  listed,
  type Message,
  type OpId,
  stillToRevert,
} from "@respool/model";
import type { Call } from "../call.ts";
import type { ChangedPath } from "../changed-paths.ts";
import { type Moved, move } from "../move/move.ts";
import { type ConflictedPath, conflictedPaths } from "../read/conflicts.ts";
import type { Rewritten } from "../rewrite/rewritten.ts";
import type { Scope } from "../scope.ts";
import { byAuthor, byRange, isOfAnotherSession } from "./choose.ts";
import { replayWarnings } from "./replayed.ts";
import { backOverUncaptured, capturedSince } from "./uncaptured.ts";

const MOST_PATHS_NOTED = 30;

export interface RevertRequest {
  range?: string;
  by?: string;
  dryRun?: boolean;
  ifHead?: OpId;
}

export interface Reverted extends Rewritten {
  /** The ops whose changes it takes back, newest first. A dry run leaves out work that is not captured yet. */
  reverts: OpId[];
}

/** Takes back some file changes from the middle of history, line by line, and keeps all later work. */
export function revert(scope: Scope, call: Call, { range = "", by, dryRun, ifHead }: RevertRequest): Promise<Reverted> {
  const { history } = scope.log;
  const { trees } = history;
  return move(scope, call, ifHead, () => {
    const { head } = scope;
    const choice = by === undefined ? byRange(scope, range) : byAuthor(by);
    const { includes, includesUncaptured = () => false, floor, merge, what } = choice;
    const all = [...editsBehind(history, head.id, INTO_MERGES, floor)];
    const left = stillToRevert(history, all, includes);
    // A merge's own change lacks the lines that both sides wrote, which must stay.
    const whole = left.length > 0 && left.length === merge?.edits ? merge.point : undefined;
    const edits = whole ? [whole] : left;
    return (present) => {
      const uncaptured = backOverUncaptured(scope, present, includesUncaptured);
      const tree = carry(trees, present.tree, [...uncaptured, ...edits.map((edit) => backOver(history, edit))]);
      const changes = diffTrees(trees, present.tree, tree);
      const conflicts = conflictedPaths(trees, tree);
      const warnings = replayWarnings(history, all, edits, by);
      if (changes.length === 0) warnings.push(`Nothing is left to take back of ${what}.`);
      const result = (moved: Moved): Reverted => {
        const captured = capturedSince(scope, head).filter(
          (edit) => includesUncaptured(edit.author ?? "") && !isOfAnotherSession(history, edit),
        );
        const reverts = [...captured, ...left].map(({ id }) => id);
        return { ...moved, op: scope.head.id, reverts, conflicts, warnings };
      };
      return {
        changes,
        preview: dryRun ? result : undefined,
        commit: (moved) => {
          const reverted = result(moved);
          if (changes.length === 0) return reverted;
          const message = noteOf(what, moved.changed, conflicts);
          const reverts = whole ? [whole.id, ...reverted.reverts] : reverted.reverts;
          const body = { reverts, changes, message, added: [{}] };
          const op = scope.add(call.author, { kind: "session.reverted", body }).id;
          return { ...reverted, op, messages: { added: 1, removed: 0 } };
        },
      };
    };
  });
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
