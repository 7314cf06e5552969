import { type Hash, listed, objectsOfEntry } from "@respool/model";
import { erase, type Store, Work } from "@respool/store";
import type { Engine } from "../engine.ts";
import type { Scope } from "../scope.ts";
import { inStorageTurn } from "../storage/turn.ts";

/** Erases what has been purged, and gives the objects that other content needs. Call in the storage turn. */
export async function finishErasing(engine: Engine, work: Work): Promise<Hash[]> {
  work.begin("Waiting for guards and bisections");
  await engine.scratches.cleared();
  const kept = await erase(engine.store, work);
  engine.store.transaction(() => engine.store.sizes.outdate(), false);
  engine.upkeep.shrunk();
  return kept;
}

/** Finishes in the background a purge that was cut short. Gives a way to stop that. If it fails, `status` says so. */
export function resumeErasing(engine: Engine): () => Promise<void> {
  if (!engine.store.objects.absences.isErasing) return async () => {};
  const stopping = new AbortController();
  const running = inStorageTurn(engine, () => finishErasing(engine, new Work(stopping.signal))).catch(() => {});
  return async () => {
    stopping.abort();
    await running;
  };
}

/** Says if purged content is still in the store, or is there again. */
export function purgeWarnings({ objects }: Store): string[] {
  const { absences } = objects;
  if (absences.isEmpty) return [];
  if (absences.isErasing)
    return ["A purge has not finished, so its content may still be in the store. `respool gc` finishes it."];
  const paths = new Set(absences.purged().flatMap(({ hash, path }) => (objects.describe(hash) ? [path] : [])));
  if (paths.size === 0) return [];
  return [
    `Content that was purged from ${listed([...paths])} is in the store again, and is never sent to peers. \`respool purge <path>\` erases it.`,
  ];
}

/** Adds a warning to a capture's reply if that capture has stored purged content again. */
export function withPurgeWarnings<Reply extends { changed: { path: string }[]; warnings?: string[] }>(
  scope: Scope,
  reply: Reply,
): Reply {
  const { store } = scope.engine;
  const { absences } = store.objects;
  const isPurged = ({ path }: { path: string }): boolean =>
    objectsOfEntry(store.trees.entry(scope.head.tree, path)).some((hash) => absences.isPurged(hash));
  if (absences.isEmpty || !reply.changed.some(isPurged)) return reply;
  return { ...reply, warnings: [...(reply.warnings ?? []), ...purgeWarnings(store)] };
}
