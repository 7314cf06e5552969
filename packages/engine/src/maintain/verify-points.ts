import {
  type Cell,
  type Chat,
  entryKey,
  foldOp,
  type History,
  headsAfter,
  MemoryObjects,
  type OpId,
  type Position,
  type PositionId,
  Trees,
} from "@respool/model";
import type { Log, Store, Work } from "@respool/store";

/** The tree nodes that folding writes are kept in memory, and let go after this many ops. */
const OPS_PER_TREES = 1000;
const POSITION_FIELDS = ["anchor", "jump", "depth", "branch", "author", "time"];

/**
 * Folds a session's ops again, and describes the first stored point that differs. Each op is folded onto the stored
 * points before it, which have passed already, so memory does not follow the length of history.
 */
export async function verifyPoints(store: Store, log: Log, work: Work): Promise<string | undefined> {
  const heads = new Map<string, OpId[]>();
  let trees = store.trees;
  let count = 0;
  for (const id of log.index.all()) {
    await work.advance();
    if (count++ % OPS_PER_TREES === 0) trees = new Trees(new MemoryObjects(store.objects));
    const wrong = verifyPoint(log, trees, id);
    if (wrong) return wrong;
    const point = log.history.point(id);
    heads.set(point.branch, headsAfter(log.history, heads.get(point.branch) ?? [], point));
  }
  const wrong = [...heads].find(([name, ids]) => `${log.branch(name)?.heads}` !== `${ids}`);
  return wrong && `the heads cached for branch ${wrong[0]} are wrong`;
}

function verifyPoint({ history }: Log, trees: Trees, id: OpId): string | undefined {
  const { fresh, positions } = over(history, trees);
  const op = history.op(id);
  const folded = foldOp(fresh, op);
  if (op.id !== id || "waitsFor" in folded) return `op ${id} is not indexed as it was written`;
  const [{ chat: storedChat, ...stored }, { chat, ...derived }] = [history.point(id), folded.point];
  const differing = Object.entries(derived).find(
    ([field, value]) => `${stored[field as keyof typeof stored]}` !== `${value}`,
  );
  if (differing) return `the ${differing[0]} cached for op ${id} is wrong`;
  if (!sameChat(fresh, storedChat, chat)) return `the conversation cached for op ${id} is wrong`;
  const text = (position: Position | undefined): string => JSON.stringify(position, POSITION_FIELDS);
  const isWrong = (place: PositionId): boolean => text(history.findPosition(place)) !== text(positions.get(place));
  return [id, ...positions.keys()].some(isWrong) ? `the position cached for op ${id} is wrong` : undefined;
}

/** A history that reads from `stored`, and keeps to itself what one fold adds. Its own cells are numbered below zero. */
function over(stored: History, trees: Trees): { fresh: History; positions: Map<PositionId, Position> } {
  const positions = new Map<PositionId, Position>();
  const cells: Cell[] = [];
  const fresh: History = {
    trees,
    findPoint: (id) => stored.findPoint(id),
    point: (id) => stored.point(id),
    reading: (id) => stored.reading(id),
    findPosition: (id) => positions.get(id) ?? stored.findPosition(id),
    position: (id) => positions.get(id) ?? stored.position(id),
    addPosition: (position) => void positions.set(position.id, position),
    cell: (id) => (id < 0 && cells[-id - 1]) || stored.cell(id),
    addCell: (cell) => -cells.push(cell),
  };
  return { fresh, positions };
}

/** Reads only back to the start that the two share. */
function sameChat(history: History, first: Chat, second: Chat): boolean {
  let [a, b] = [first, second];
  while (a !== b && a !== null && b !== null) {
    const [ours, theirs] = [history.cell(a), history.cell(b)];
    if (entryKey(ours) !== entryKey(theirs) || ours.length !== theirs.length) return false;
    [a, b] = [ours.previous, theirs.previous];
  }
  return a === b;
}
