import { isAbsolute, relative, sep } from "node:path";
import {
  besides,
  conflictOf,
  contentAt,
  diffTrees,
  type Edit,
  editTree,
  hasMarkers,
  type OpId,
  RespoolError,
  requireSafePath,
  sameEntry,
  takeSide,
  textAt,
  withoutConflict,
} from "@respool/model";
import type { Call } from "../call.ts";
import type { ChangedPath } from "../changed-paths.ts";
import { realPath } from "../host-paths.ts";
import { type ConflictedPath, conflictedPaths, recentChanges } from "../read/conflicts.ts";
import type { Scope } from "../scope.ts";
import { move } from "./move.ts";

export interface Resolved {
  op: OpId;
  changed: ChangedPath[];
  /** The conflicts that remain. */
  conflicts: ConflictedPath[];
  warnings: string[];
}

/** Settles a conflict for side number `take`, or for what the file now holds, and clears away the sides that landed beside it. */
export function resolve(
  scope: Scope,
  call: Call,
  { path: given, take }: { path: string; take?: number },
): Promise<Resolved> {
  const { trees, objects } = scope.engine.store;
  const path = pathInCheckout(scope, given);
  return move(scope, call, undefined, () => (present) => {
    const current = contentAt(trees.entry(present.tree, path));
    // Editing the markers away has resolved it already, and saying so again is no mistake.
    const conflicted = current?.conflict ? current : lastConflict(scope, path);
    const sides = conflicted?.conflict?.sides.length ?? 0;
    if (!conflicted || (take !== undefined && conflicted !== current)) {
      throw new RespoolError("NO_CONFLICT", `${path} has no conflict.`, "`respool status` lists the conflicts.");
    }
    if (take !== undefined && take > sides) {
      throw new RespoolError(
        "BAD_REQUEST",
        `The conflict in ${path} has ${sides} sides.`,
        `Take a side from 1 to ${sides}.`,
      );
    }

    const after = take === undefined ? withoutConflict(current) : takeSide(objects, conflicted, take - 1);
    const unused = besides(objects, path, conflicted).filter(([beside, side]) =>
      sameEntry(trees.entry(present.tree, beside), side),
    );
    const edits: Edit[] = [{ path, after }, ...unused.map(([beside]) => ({ path: beside, after: null }))];
    const tree = editTree(trees, present.tree, edits);
    const changes = diffTrees(trees, present.tree, tree);
    const warnings = hasMarkers(textAt(objects, after) ?? "") ? [`${path} still holds conflict markers.`] : [];
    return {
      changes,
      commit: ({ changed }) => {
        const { id } =
          changes.length > 0 ? scope.add(call.author, { kind: "file.patched", body: { changes } }) : scope.head;
        return { op: id, changed, conflicts: conflictedPaths(trees, tree), warnings };
      },
    };
  });
}

/** The conflict that the path holds at the head, or that its latest change ended. */
function lastConflict(scope: Scope, path: string): ReturnType<typeof contentAt> {
  const atHead = scope.engine.store.trees.entry(scope.head.tree, path);
  if (conflictOf(atHead)) return contentAt(atHead);
  for (const [, change] of recentChanges(scope))
    if (change.path === path) return conflictOf(change.before) ? contentAt(change.before) : null;
  return null;
}

/** A path may also be given in full. Its last name is not resolved, since that may be a symlink in conflict. */
function pathInCheckout({ at }: Scope, path: string): string {
  if (!at || !isAbsolute(path)) return requireSafePath(path);
  const name = path.slice(path.lastIndexOf(sep) + 1);
  const folder = relative(at.dir, realPath(path.slice(0, path.length - name.length)));
  return requireSafePath([...folder.split(sep).filter(Boolean), name].join("/"));
}
