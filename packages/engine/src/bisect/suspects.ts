import type { History, OpId, Point, Step } from "@respool/model";
import { changedBy, stepsBeyond } from "../review/work.ts";

/** An op that changed the files between the good point and the bad one. */
export interface Suspect {
  point: Point;
  /** The suspects that it builds on directly. */
  parents: Suspect[];
  /** The point that it builds on, if that is part of the good point's story. */
  base?: Point;
  /** False on a branch that forked before the good point. */
  followsGood: boolean;
}

/** Where an op's files come from: the nearest suspect, or else the good point's story. */
type Origin = { suspect?: Suspect; point: Point; followsGood: boolean };

/** The changes in the story of `bad` that `good` lacks, merged branches included. Oldest first, and so `bad`'s is last. */
export function suspectsBetween(history: History, good: Point, bad: Point): Suspect[] {
  const origins = new Map<OpId, Origin>();
  const originOf = (id: OpId): Origin => origins.get(id) ?? { point: history.point(id), followsGood: id === good.id };
  const suspects: Suspect[] = [];
  for (const step of [...stepsBeyond(history, good, bad)].reverse()) {
    const { point } = step;
    const from = sourcesOf(history, step).map(originOf);
    const [first] = from;
    const followsGood = from.some((origin) => origin.followsGood);
    const isIdle = from.length === 1 && (first?.point.tree === point.tree || !changedBy(history, point).files);
    if (first && (!step.files || step.undone || isIdle)) {
      origins.set(point.id, first);
      continue;
    }
    const parents = from.flatMap((origin) => origin.suspect ?? []);
    const suspect = { point, parents, base: from.find((origin) => !origin.suspect)?.point, followsGood };
    suspects.push(suspect);
    origins.set(point.id, { suspect, point, followsGood });
  }
  return suspects;
}

/** The ops that the story of an op's files goes on at. */
function sourcesOf(history: History, { point, undone }: Step): OpId[] {
  if (point.kind === "message.appended" || point.kind === "file.patched") return point.parents;
  const { kind, body } = history.reading(point.id);
  if (undone) return "since" in body && body.since !== undefined ? [body.since] : point.parents;
  if ("only" in body && body.only === "chat") return point.parents;
  if (kind === "branch.merged") return [...point.parents, body.from];
  return "to" in body && body.to !== undefined ? [body.to] : point.parents;
}

/** A suspect and all that it builds on, as far as they are `among`. */
export function behind(suspect: Suspect, among: ReadonlySet<Suspect>): Set<Suspect> {
  const found = new Set([suspect]);
  for (const { parents } of found) for (const parent of parents) if (among.has(parent)) found.add(parent);
  return found;
}
