import { bodyObjectOf, type Hash, type Op, objectsOfTree, type Seen, type Trees } from "@respool/model";
import type { Log, Store } from "@respool/store";

/**
 * The objects that an op and its point need and that are not `seen`, each after its chunks. Those of the tree come with a path.
 * Pass `trees` of your own, so that a long walk does not empty the cache that checkpoints use.
 */
export function* objectsAt(
  { objects }: Store,
  trees: Trees,
  { history }: Log,
  op: Op,
  seen: Seen,
): Generator<[hash: Hash, path: string | null]> {
  function* withParts(hash: Hash, path: string | null): Generator<[Hash, string | null]> {
    for (const part of objects.parts(hash)) {
      if (!seen.has(part)) yield [part, path];
      seen.add(part);
    }
    yield [hash, path];
  }
  const body = bodyObjectOf(op);
  if (body !== undefined && !seen.has(body)) {
    yield* withParts(body, null);
    seen.add(body);
  }
  for (const [hash, path] of objectsOfTree(trees, history.point(op.id).tree, seen)) yield* withParts(hash, path);
}
