import { editChat, placeKey } from "../chat/conversation.ts";
import { greatestPosition, type NewPosition, type PositionId, positionAfter, rootPosition } from "../chat/positions.ts";
import { editTree } from "../files/edit-tree.ts";
import { type Change, sameEntry } from "../files/entry.ts";
import { EMPTY_TREE } from "../files/trees.ts";
import type { Hash } from "../objects.ts";
import { Divergence } from "./divergence.ts";
import { effectOf, messageIn } from "./effect.ts";
import { joinedState } from "./fold-join.ts";
import { type History, NO_EFFECT, type Point, type State } from "./history.ts";
import type { OpId, Reading } from "./op.ts";
import { type Op, readOp } from "./op-text.ts";

export interface Folded {
  point: Point;
  reading: Reading;
  /** The ops besides its parents that it waited for. */
  named: OpId[];
}

/** The op names others that have not arrived, and stays invisible until they do. */
export interface Waiting {
  waitsFor: OpId[];
}

/** Thrown inside the fold when an op breaks a rule. */
class Invalid extends Error {}

/**
 * Derives an op's point from its parents' points. The result depends only on the op's text and the ops that it names.
 * Throws `MissingObject` if its body or a tree node is not in the store.
 */
export function foldOp(history: History, op: Op): Folded | Waiting {
  const absent = (ids: OpId[]): OpId[] => ids.filter((id) => !history.findPoint(id));
  const missingParents = absent(op.parents);
  if (missingParents.length > 0) return { waitsFor: missingParents };
  const reading = readOp(history.trees.objects, op);
  const named = "invalid" in reading ? [] : namedOps(reading);
  const missing = absent(named);
  if (missing.length > 0) return { waitsFor: missing };

  const parents = op.parents.map((id) => history.point(id));
  const { id, kind, branch, author, time } = op;
  const generation =
    1 + [...op.parents, ...named].reduce((most, id) => Math.max(most, history.point(id).generation), 0);
  const divergence = parents.length > 1 ? Divergence.of(history, op.parents) : undefined;
  if (parents.length === 0) history.addPosition(rootPosition(newPosition(op, id)));
  const start: State = parents[0] ?? { tree: EMPTY_TREE, chat: null, lastPosition: id };
  const pointOf = ({ tree, chat, lastPosition }: State, problem: string | null): Point => ({
    id,
    kind,
    parents: op.parents,
    branch,
    author,
    time,
    generation,
    tree,
    chat,
    lastPosition,
    problem,
  });
  try {
    if ("invalid" in reading) throw new Invalid(reading.invalid);
    checkHeader(op, parents);
    const state = divergence ? applyJoin(history, divergence, reading) : applyEffect(history, op, reading, start);
    return { point: pointOf(state, null), reading, named };
  } catch (error) {
    if (!(error instanceof Invalid)) throw error;
    return {
      point: pointOf(divergence ? joinedState(history, divergence, []).state : start, error.message),
      reading: NO_EFFECT,
      named,
    };
  }
}

const NAMING_FIELDS = ["to", "toward", "inverts", "from", "onto", "since", "through", "pins", "task"] as const;

/** The ops besides its parents that an op's meaning depends on. */
function namedOps({ kind, body }: Reading): OpId[] {
  if (kind === "message.appended") return [];
  const entries = (body.added ?? []).flatMap(({ message, position }) => [
    message,
    position === "end" ? undefined : position?.slice(0, 64),
  ]);
  const fields = body as Partial<Record<(typeof NAMING_FIELDS)[number], OpId>>;
  return [...new Set([...entries, ...NAMING_FIELDS.map((field) => fields[field])])].filter((id) => id !== undefined);
}

function newPosition({ branch, author, time }: Op, id: PositionId): NewPosition {
  return { id, branch, author: author ?? "", time: time ?? 0 };
}

function checkHeader({ kind, parents, branch, author, time }: Op, points: Point[]): void {
  if ((kind === "session.started") !== (parents.length === 0)) {
    throw new Invalid("the first op of a session, and no other, is `session.started` and has no parent");
  }
  if ((kind === "branch.joined") !== parents.length > 1)
    throw new Invalid("a join, and no other op, has several parents");
  if (kind !== "branch.joined") {
    if (author === null || time === null) throw new Invalid("it lacks an author or a time");
  } else if (points.some((point, index) => point.branch !== branch || point.id <= (parents[index - 1] ?? ""))) {
    throw new Invalid("a join's parents are on its branch, and sorted");
  }
}

function applyJoin(history: History, divergence: Divergence, reading: Reading): State {
  const { added, removed, changes } = effectOf("", reading);
  if (added.length + removed.length > 0) throw new Invalid("a join records nothing about the conversation");
  requireDistinctPaths(changes);
  const { state, problem } = joinedState(history, divergence, changes);
  if (problem) throw new Invalid(problem);
  return state;
}

function requireDistinctPaths(changes: Change[]): void {
  if (new Set(changes.map(({ path }) => path)).size < changes.length) throw new Invalid("it changes a path twice");
}

function applyEffect(history: History, op: Op, reading: Reading, start: State): State {
  const { added, removed, changes } = effectOf(op.id, reading);
  let tree = start.tree;
  const isNew = (position: PositionId): boolean => position.startsWith(op.id);
  if (reading.kind !== "message.appended") {
    const isMessage = (id: OpId): boolean => messageIn(id === op.id ? reading : history.reading(id)) !== undefined;
    if (
      !added.every(({ message, position }) => isMessage(message) && (isNew(position) || history.findPosition(position)))
    ) {
      throw new Invalid("it adds an entry that names no message or no position");
    }
    if (new Set(added.map(placeKey)).size < added.length) throw new Invalid("it adds an entry twice");
    tree = applyChanges(history, reading.kind === "session.started" ? reading.body.tree : tree, changes);
    if ((reading.body.tree ?? tree) !== tree) throw new Invalid("the tree that it names is not the tree at that point");
  }
  // New positions follow one another, after all that the op has seen or restores.
  const restored = added.map(({ position }) => position).filter((position) => !isNew(position));
  let lastPosition = greatestPosition(history, start.lastPosition, restored);
  for (const { position: id } of added.filter(({ position }) => isNew(position))) {
    history.addPosition(positionAfter(history, lastPosition, newPosition(op, id)));
    lastPosition = id;
  }
  const { chat, absent } = editChat(history, start.chat, added, removed);
  if (absent > 0) throw new Invalid("it removes an entry that its author had not seen");
  return { tree, chat, lastPosition };
}

function applyChanges({ trees }: History, tree: Hash, changes: Change[]): Hash {
  requireDistinctPaths(changes);
  const stale = changes.find(({ path, before }) => !sameEntry(before, trees.entry(tree, path)));
  if (stale) throw new Invalid(`it misstates what ${stale.path} held before`);
  return editTree(trees, tree, changes, (path) => {
    throw new Invalid(`it puts a file and a folder at ${path}`);
  });
}
