import {
  bodyObjectOf,
  type Cell,
  type Chat,
  claimOf,
  entryKey,
  foldOp,
  type History,
  headsAfter,
  MemoryObjects,
  MissingObject,
  OP_VERSION,
  type Op,
  type OpId,
  type Position,
  type PositionId,
  parseOp,
  Trees,
} from "@respool/model";
import { type Branch, isLoss, type Log, type Store, type Work } from "@respool/store";
import { Rows } from "@respool/store/repair";

/** The tree nodes that folding writes are kept in memory, and let go after this many ops. */
const OPS_PER_TREES = 1000;
const POSITION_FIELDS = ["anchor", "jump", "depth", "branch", "author", "time"];

/** What is wrong in an index, and the first op that it is wrong about. */
export interface Wrong {
  what: string;
  from?: OpId;
}

/**
 * Folds a session's ops again, and describes the first stored point that differs. Each op is folded onto the stored
 * points before it, which have passed already, so memory does not follow the length of history.
 */
export async function verifyPoints(store: Store, log: Log, work: Work): Promise<Wrong | undefined> {
  const rows = new Rows(store.database, log.id);
  const branches = new Map<string, Omit<Branch, "name">>();
  let trees = store.trees;
  let count = 0;
  for (const id of log.index.all()) {
    await work.advance();
    if (count++ % OPS_PER_TREES === 0) trees = new Trees(new MemoryObjects(store.objects));
    const what = attempt(() => {
      const [op, point] = [log.history.op(id), log.history.point(id)];
      const { heads = [], version = OP_VERSION } = branches.get(point.branch) ?? {};
      branches.set(point.branch, { heads: headsAfter(log.history, heads, point), version: Math.max(version, op.v) });
      return verifyPoint(log, rows, trees, op) ?? verifyClaim(log, op);
    });
    if (what) return { what, from: id };
  }
  const what = attempt(
    () => verifyBranches(log, branches) ?? verifyDrafts(log, rows, trees) ?? verifyWaiting(log, rows),
  );
  return what === undefined ? undefined : { what };
}

function attempt(check: () => string | undefined): string | undefined {
  try {
    return check();
  } catch (error) {
    if (!isLoss(error)) throw error;
    return error.message.replace(/^The/, "the").replace(/\.$/, "");
  }
}

function verifyBranches(log: Log, derived: ReadonlyMap<string, Omit<Branch, "name">>): string | undefined {
  const stored = new Map(log.branches().map(({ name, ...branch }) => [name, branch]));
  const differs = (name: string): boolean => JSON.stringify(stored.get(name)) !== JSON.stringify(derived.get(name));
  const wrong = [...derived.keys(), ...stored.keys()].find(differs);
  return wrong === undefined ? undefined : `the heads cached for branch ${wrong} are wrong`;
}

function verifyClaim({ claims }: Log, op: Op): string | undefined {
  const claim = claimOf(op);
  const isNoted = !claim || claim.hashes.every((hash) => claims.has(claim.kind, hash));
  return isNoted ? undefined : `it lacks what op ${op.id} says is withheld or purged`;
}

function verifyDrafts(log: Log, rows: Rows, trees: Trees): string | undefined {
  if (rows.damagedDrafts().length > 0) return "the text of a join that was handed out has changed";
  for (const id of log.drafts()) {
    const what = verifyPoint(log, rows, trees, log.history.op(id));
    if (what) return what;
  }
  return undefined;
}

/** What an op waits for is named in its text, unless that is in an object. */
function verifyWaiting({ history }: Log, rows: Rows): string | undefined {
  for (const { id, text, needs, isObject } of rows.waiting()) {
    const op = parseOp(`${text}`);
    if (!("id" in op) || op.id !== id) return `the text of op ${id}, which waits, has changed`;
    // A join that this home computes for itself releases nothing until its text comes too.
    const hasCome = (history.findPoint(`${needs}`)?.kind ?? "branch.joined") !== "branch.joined";
    const isStuck = !isObject && (hasCome || !(text.includes(needs) || bodyObjectOf(op)));
    if (isStuck) return `op ${id} waits for nothing that can come`;
  }
  return undefined;
}

function verifyPoint({ history }: Log, rows: Rows, trees: Trees, op: Op): string | undefined {
  const { id } = op;
  const { fresh, positions } = over(history, trees);
  const folded = foldUnlessLost(fresh, op);
  if (!folded) return undefined;
  if ("waitsFor" in folded) return `it lacks op ${folded.waitsFor[0]}, which op ${id} needs`;
  const label = folded.reading.kind === "snapshot.taken" ? (folded.reading.body.label ?? null) : null;
  if (op.kind === "snapshot.taken" && rows.op(id).label !== label) return `the label cached for op ${id} is wrong`;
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

/** `undefined` if an object that it needs cannot be read, which is no fault of the index. */
function foldUnlessLost(history: History, op: Op): ReturnType<typeof foldOp> | undefined {
  try {
    return foldOp(history, op);
  } catch (error) {
    if (error instanceof MissingObject || (isLoss(error) && error.subject !== undefined)) return undefined;
    throw error;
  }
}

/** A history that reads from `stored`, and keeps to itself what one fold adds. Its own cells are numbered below zero. */
export function over(stored: History, trees: Trees): { fresh: History; positions: Map<PositionId, Position> } {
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
