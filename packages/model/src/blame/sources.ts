import type { History, Point } from "../log/history.ts";
import type { OpId } from "../log/op.ts";
import { pointBefore } from "../log/undo-stack.ts";

/** The points, besides its parents, from which an op may have taken lines. */
export interface Sources {
  /** Where it goes back to. A file that is the same there has that point's past, and not the parent's. */
  returnsTo: OpId[];
  /** What it merges, replays or restores. */
  brings: OpId[];
}

export const NO_SOURCES: Sources = { returnsTo: [], brings: [] };
/** They make up most of a log, so their bodies are not read. */
const PLAIN_KINDS = new Set(["message.appended", "file.patched", "snapshot.taken", "branch.joined"]);

export function sourcesOf(history: History, point: Point): Sources {
  if (PLAIN_KINDS.has(point.kind)) return NO_SOURCES;
  const { kind, body } = history.reading(point.id);
  if (kind === "message.appended" || ("only" in body && body.only === "chat")) return NO_SOURCES;
  if ("to" in body && body.to) return { returnsTo: [body.to], brings: [] };
  if ("inverts" in body) return { returnsTo: [pointBefore(history, body.inverts).id], brings: [] };
  if ("reverts" in body) {
    const before = body.reverts.flatMap((id) => history.findPoint(id)?.parents ?? []);
    return { returnsTo: [], brings: [...before, ...(body.toward ? [body.toward] : [])] };
  }
  if ("from" in body) return { returnsTo: [], brings: [body.from] };
  if (kind === "branch.rebased") return { returnsTo: [], brings: [body.since] };
  // The first op of a rebase that cannot name its base goes back to just before the messages that it removes.
  const messages = kind === "branch.reset" ? body.removed : body.added;
  return { returnsTo: [], brings: (messages ?? []).flatMap(({ message }) => message ?? []) };
}

/**
 * If `point` ends a rebase or a pick, its other ops, each with the point whose work was replayed. A reworded or squashed
 * message names no original, so only this leads back from it.
 */
export function* replayedBy(history: History, point: Point): Generator<[op: OpId, original: OpId]> {
  if (point.kind !== "branch.rebased" && point.kind !== "branch.picked") return;
  const { kind, body } = history.reading(point.id);
  if (kind !== "branch.rebased" && kind !== "branch.picked") return;
  const { generation } = history.point(body.since);
  for (let [id] = point.parents; id && history.point(id).generation > generation; [id] = history.point(id).parents)
    yield [id, kind === "branch.picked" ? body.from : body.since];
}
