import { compareText } from "../files/paths.ts";

export type PositionId = string;

/** A place in the conversation. Positions form a tree, read depth first, and never move. */
export interface Position {
  id: PositionId;
  /** The position that this one follows. The session's first op is the root, and its own anchor. */
  anchor: PositionId;
  /** A skew-binary shortcut to an ancestor, which makes comparing two positions logarithmic. */
  jump: PositionId;
  depth: number;
  branch: string;
  author: string;
  time: number;
}

export interface Positions {
  position(id: PositionId): Position;
}

export type NewPosition = Pick<Position, "id" | "branch" | "author" | "time">;

export function rootPosition(root: NewPosition): Position {
  return { ...root, anchor: root.id, jump: root.id, depth: 0 };
}

export function positionAfter(positions: Positions, anchorId: PositionId, child: NewPosition): Position {
  const anchor = positions.position(anchorId);
  const near = positions.position(anchor.jump);
  const far = positions.position(near.jump);
  const jump = anchor.depth - near.depth === near.depth - far.depth ? far.id : anchor.id;
  const { id, branch, author, time } = child;
  return { id, branch, author, time, anchor: anchor.id, jump, depth: anchor.depth + 1 };
}

/** Depth-first order: an anchor comes before all that follows it, and each run of messages stays in one piece. */
export function comparePositions(positions: Positions, first: PositionId, second: PositionId): number {
  if (first === second) return 0;
  let a = positions.position(first);
  // The usual case, in an append and in sorting a run of messages.
  if (a.anchor === second) return 1;
  let b = positions.position(second);
  if (b.anchor === first) return -1;
  const deeper = a.depth - b.depth;
  a = ancestorAt(positions, a, b.depth);
  b = ancestorAt(positions, b, a.depth);
  if (a.id === b.id) return deeper;
  while (a.anchor !== b.anchor) {
    const step = a.jump === b.jump ? "anchor" : "jump";
    [a, b] = [positions.position(a[step]), positions.position(b[step])];
  }
  return compareSiblings(positions.position(a.anchor), a, b);
}

export function greatestPosition(positions: Positions, first: PositionId, others: Iterable<PositionId>): PositionId {
  let greatest = first;
  for (const id of others) if (comparePositions(positions, id, greatest) > 0) greatest = id;
  return greatest;
}

function ancestorAt(positions: Positions, start: Position, depth: number): Position {
  let position = start;
  while (position.depth > depth) {
    const jump = positions.position(position.jump);
    position = jump.depth >= depth ? jump : positions.position(position.anchor);
  }
  return position;
}

/** Whoever wrote the anchor continues first, so a reply is not parted from what it follows. */
function compareSiblings(anchor: Position, a: Position, b: Position): number {
  return (
    Number(b.branch === anchor.branch) - Number(a.branch === anchor.branch) ||
    Number(b.author === anchor.author) - Number(a.author === anchor.author) ||
    a.time - b.time ||
    compareText(a.id, b.id)
  );
}
