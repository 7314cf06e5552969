import {
  type Change,
  conflictOf,
  contentAt,
  contentKey,
  effectAt,
  type Hash,
  type Point,
  Story,
  type Trees,
} from "@respool/model";
import type { Scope } from "../scope.ts";

/** How far back to look for the ops behind a conflict. */
const RECENT_OPS = 1000;

export interface ConflictedPath {
  path: string;
  sides: number;
  /** Who wrote each side, where that is known. */
  authors?: (string | null)[];
  /** The number of the side that deleted the file, if one did. */
  deletedBy?: number;
}

export function conflictedPaths(trees: Trees, tree: Hash): ConflictedPath[] {
  return trees.conflicts(tree).map(([path, entry]) => {
    const sides = conflictOf(entry)?.sides ?? [];
    return { path, sides: sides.length, deletedBy: sides.indexOf(null) + 1 || undefined };
  });
}

export function conflictsWithAuthors(scope: Scope, tree: Hash): ConflictedPath[] {
  const { trees } = scope.engine.store;
  const conflicts = conflictedPaths(trees, tree);
  const writers = new Map<string, string>();
  for (const [{ author, kind }, { path, before, after }] of conflicts.length > 0 ? recentChanges(scope) : []) {
    // Other ops only carry a conflict, or bring its sides together.
    if (conflictOf(after) && kind !== "file.patched") continue;
    // A patch that makes a conflict by itself wrote the sides that were not there before.
    const old = [contentAt(before), ...(conflictOf(before)?.sides ?? [])].map(contentKey);
    const written = (conflictOf(after)?.sides ?? [contentAt(after)])
      .map(contentKey)
      .filter((key) => !old.includes(key));
    for (const key of written)
      if (author !== null && !writers.has(`${key} ${path}`)) writers.set(`${key} ${path}`, author);
  }
  return conflicts.map((conflict) => {
    const sides = conflictOf(trees.entry(tree, conflict.path))?.sides ?? [];
    return { ...conflict, authors: sides.map((side) => writers.get(`${contentKey(side)} ${conflict.path}`) ?? null) };
  });
}

/** The file changes of the latest ops that led to the head, also on merged branches, newest first. */
export function* recentChanges({ log: { history }, head }: Scope): Generator<[Point, Change]> {
  const story = new Story(history, head.id, { part: "files", behind: ["branch.reset", "session.rewound"] });
  for (let step = story.next(), count = 0; step && count < RECENT_OPS; step = story.next(), count++) {
    if (!step.files) continue;
    for (const change of effectAt(history, step.point).changes) yield [step.point, change];
  }
}
