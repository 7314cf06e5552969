import { bodyObjectOf, type Hash, type Op, objectsOfTree, type Seen, type Trees } from "@respool/model";
import type { Log, Store } from "@respool/store";
import { objectsOfOps } from "@respool/sync";

/**
 * The objects that an op and its point need and that are not `seen`, each after its chunks. Those of the tree come with a path.
 * Pass `trees` of your own, so that a long walk does not empty the cache that checkpoints use.
 */
export function* objectsAt(
  store: Store,
  trees: Trees,
  { history }: Log,
  op: Op,
  seen: Seen,
): Generator<[hash: Hash, path: string | null]> {
  const { objects } = store;
  const { tree, problem } = history.point(op.id);
  function* withParts(hash: Hash, path: string | null): Generator<[Hash, string | null]> {
    for (const part of objects.parts(hash)) {
      if (!seen.has(part)) yield [part, path];
      seen.add(part);
    }
    yield [hash, path];
  }
  const body = bodyObjectOf(op);
  // No tree holds the files of an invalid op, and yet a peer waits for them.
  for (const hash of problem !== null ? objectsOfOps(store, [op]) : body ? [body] : []) {
    if (!seen.has(hash)) yield* withParts(hash, null);
    seen.add(hash);
  }
  // `has` would make gc spare all that is walked.
  const isStored = (hash: Hash): boolean => objects.describe(hash) !== undefined;
  for (const [hash, path] of objectsOfTree(trees, tree, seen, isStored)) yield* withParts(hash, path);
}
