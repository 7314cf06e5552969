import { bitOf, type Divergence, mergeBases } from "../log/divergence.ts";
import { comparePoints, idsOf, isAncestor } from "../log/graph.ts";
import type { History, Point } from "../log/history.ts";
import type { Part } from "../log/op.ts";
import { Story } from "../log/story.ts";

/** A rewind that only some sides have seen, and that still holds on each of `sides`. */
export interface SideRewind {
  point: Point;
  target: Point;
  only: Part | undefined;
  /** It restores no message: it only goes back. */
  goesBack: boolean;
  seenBy: bigint;
  sides: Point[];
}

export interface ConcurrentRewinds {
  /** Rewinds whose files give way to a concurrent one that goes further back along the same line. */
  overruled: SideRewind[];
  /** Concurrent rewinds did not go back along one line, so chat and files may not match. */
  disagree: boolean;
}

export function concurrentRewinds(history: History, divergence: Divergence): ConcurrentRewinds {
  const [earliest, ...others] = sideRewinds(history, divergence).sort(
    (a, b) => comparePoints(a.target, b.target) || comparePoints(a.point, b.point),
  );
  const rivals = others.filter((other) => earliest && (other.seenBy & earliest.seenBy) === 0n);
  // Whoever went further back had seen the other's target, so nothing is dropped that they did not mean to drop.
  // And all that the other took back and the remaining sides have, they had seen too, so it goes either way.
  const onOneLine = ({ point, target, goesBack, sides }: SideRewind): boolean =>
    earliest?.goesBack === true &&
    goesBack &&
    isAncestor(history, earliest.target.id, target.id) &&
    [
      target.id,
      ...mergeBases(history, idsOf(divergence.sides.filter((side) => !sides.includes(side))), [point.id]),
    ].every((id) => isAncestor(history, id, earliest.point.id));
  return {
    overruled: rivals.filter((rival) => rival.only !== "chat" && earliest?.only !== "chat" && onOneLine(rival)),
    disagree: rivals.some(
      (rival) => rival.only !== earliest?.only || (rival.target.id !== earliest?.target.id && !onOneLine(rival)),
    ),
  };
}

/** For each side, the rewind in its story that goes furthest back, unless every side has that one. */
function sideRewinds(history: History, { ops, sides }: Divergence): SideRewind[] {
  const candidates = ops.filter(({ point }) => point.kind === "session.rewound");
  const found = new Map<string, SideRewind>();
  for (const [index, side] of candidates.length > 1 ? sides.entries() : []) {
    const oldest = candidates.find(({ seenBy }) => seenBy & bitOf(index));
    const furthest = oldest && furthestRewind(history, side, oldest.point.generation);
    const seenBy = candidates.find(({ point }) => point.id === furthest?.point.id)?.seenBy;
    if (!furthest || seenBy === undefined) continue;
    const rewind = found.get(furthest.point.id) ?? { ...furthest, seenBy, sides: [] };
    rewind.sides.push(side);
    found.set(furthest.point.id, rewind);
  }
  return [...found.values()];
}

function furthestRewind(
  history: History,
  head: Point,
  oldestGeneration: number,
): Omit<SideRewind, "seenBy" | "sides"> | undefined {
  const story = new Story(history, head.id);
  let furthest: ReturnType<typeof furthestRewind>;
  for (let step = story.next(); step; step = story.next()) {
    const { point, rewinds } = step;
    if (furthest ? point.generation <= furthest.target.generation : point.generation < oldestGeneration) break;
    if (!rewinds) continue;
    const target = history.point(rewinds.to);
    if (!furthest || comparePoints(target, furthest.target) < 0)
      furthest = { point, target, only: rewinds.only, goesBack: !rewinds.added };
  }
  return furthest;
}
