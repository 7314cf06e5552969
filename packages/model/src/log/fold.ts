import { editChat, placeKey } from "../chat/conversation.ts";
import { greatestPosition, type NewPosition, positionAfter, rootPosition } from "../chat/positions.ts";
import { editTree } from "../files/edit-tree.ts";
import { type Change, sameEntry } from "../files/entry.ts";
import { EMPTY_TREE } from "../files/trees.ts";
import type { Hash } from "../objects.ts";
import { effectOf } from "./effect.ts";
import { type History, NO_EFFECT, type Point } from "./history.ts";
import type { OpId, Reading } from "./op.ts";
import { type Op, readOp } from "./op-text.ts";

export interface Folded {
  point: Point;
  reading: Reading;
}

/** The op names others that have not arrived, and stays invisible until they do. */
export interface Waiting {
  waitsFor: OpId[];
}

type State = Pick<Point, "tree" | "chat" | "lastPosition">;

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
  const missing = "invalid" in reading ? [] : absent(namedOps(reading));
  if (missing.length > 0) return { waitsFor: missing };

  const parents = op.parents.map((id) => history.point(id));
  const { id, kind, branch, author, time } = op;
  const generation = 1 + Math.max(0, ...parents.map((parent) => parent.generation));
  const header = { id, kind, parents: op.parents, branch, author, time, generation };
  const start = stateBefore(history, op, parents);
  try {
    if ("invalid" in reading) throw new Invalid(reading.invalid);
    checkHeader(op);
    return { point: { ...header, ...applyEffect(history, op, reading, start), problem: null }, reading };
  } catch (error) {
    if (!(error instanceof Invalid)) throw error;
    return { point: { ...header, ...start, problem: error.message }, reading: NO_EFFECT };
  }
}

/** The ops besides its parents that an op's meaning depends on. */
function namedOps({ kind, body }: Reading): OpId[] {
  if (kind === "message.appended") return [];
  const named = (body.added ?? []).flatMap(({ message, position }) => [message, (position ?? message).slice(0, 64)]);
  if ("to" in body) named.push(body.to);
  if ("inverts" in body) named.push(body.inverts);
  return named;
}

function newPosition({ id, branch, author, time }: Op): NewPosition {
  return { id, branch, author: author ?? "", time: time ?? 0 };
}

function stateBefore(history: History, op: Op, [parent]: Point[]): State {
  if (parent) return { tree: parent.tree, chat: parent.chat, lastPosition: parent.lastPosition };
  history.addPosition(rootPosition(newPosition(op)));
  return { tree: EMPTY_TREE, chat: null, lastPosition: op.id };
}

function checkHeader(op: Op): void {
  if ((op.kind === "session.started") !== (op.parents.length === 0)) {
    throw new Invalid("the first op of a session, and no other, is `session.started` and has no parent");
  }
  if (op.parents.length > 1) throw new Invalid("only a join has several parents");
  if (op.author === null || op.time === null) throw new Invalid("it lacks an author or a time");
}

function applyEffect(history: History, op: Op, reading: Reading, start: State): State {
  const { added, removed, changes } = effectOf(op.id, reading);
  let tree = start.tree;
  if (reading.kind === "message.appended") {
    history.addPosition(positionAfter(history, start.lastPosition, newPosition(op)));
  } else {
    const isMessage = (id: OpId): boolean => history.reading(id).kind === "message.appended";
    if (!added.every(({ message, position }) => isMessage(message) && history.findPosition(position))) {
      throw new Invalid("it adds an entry that names no message or no position");
    }
    if (new Set(added.map(placeKey)).size < added.length) throw new Invalid("it adds an entry twice");
    tree = applyChanges(history, reading.kind === "session.started" ? reading.body.tree : tree, changes);
    if ((reading.body.tree ?? tree) !== tree) throw new Invalid("the tree that it names is not the tree at that point");
  }
  const chat = editChat(history, start.chat, added, removed);
  if (chat === undefined) throw new Invalid("it removes an entry that its author had not seen");
  const positions = added.map(({ position }) => position);
  return { tree, chat, lastPosition: greatestPosition(history, start.lastPosition, positions) };
}

function applyChanges({ trees }: History, tree: Hash, changes: Change[]): Hash {
  if (new Set(changes.map(({ path }) => path)).size < changes.length) throw new Invalid("it changes a path twice");
  const stale = changes.find(({ path, before }) => !sameEntry(before, trees.entry(tree, path)));
  if (stale) throw new Invalid(`it misstates what ${stale.path} held before`);
  return editTree(trees, tree, changes, (path) => {
    throw new Invalid(`it puts a file and a folder at ${path}`);
  });
}
