import {
  broughtBy,
  editsBehind,
  type History,
  INTO_MERGES,
  messageIn,
  type OpId,
  type Point,
  previewOf,
  promptOf,
  RespoolError,
  sharedFloor,
} from "@respool/model";
import { OUTSIDE } from "../call.ts";
import { namesTip, parseRange, resolveRecentRange } from "../rewrite/range.ts";
import type { Scope } from "../scope.ts";

/** They move or rewrite a conversation, so the turn that happens to end it is not what they did. */
const OF_NO_TURN = new Set([
  "session.rewound",
  "session.undone",
  "session.redone",
  "branch.joined",
  "branch.reset",
  "branch.rebased",
  "branch.picked",
  "context.compacted",
  "context.dropped",
]);

/** Which edits a revert means, and how its note names them. */
export interface Choice {
  includes(edit: Point): boolean;
  /** Whether it means this author's work that is not captured yet. */
  includesUncaptured?(author: string): boolean;
  /** No edit at or below this generation is meant. */
  floor?: number;
  /** A merge that is meant, and how many edits it brought. */
  merge?: { point: Point; edits: number };
  what: string;
}

/** Whether an edit is the work of another session in the same folder. */
export function isOfAnotherSession(history: History, { id, kind }: Point): boolean {
  return kind === "file.patched" && "session" in history.reading(id).body;
}

export function byAuthor(author: string): Choice {
  return {
    includes: (edit) => edit.author === author,
    includesUncaptured: (by) => by === author,
    what: `the file changes by ${author}`,
  };
}

/** A range of messages, one message's whole turn, or one op that changed files. */
export function byRange(scope: Scope, range: string): Choice {
  const { history } = scope.log;
  // What people and other sessions did meanwhile was not asked for in these messages.
  const isAsked = (edit: Point): boolean => edit.author !== OUTSIDE.author && !isOfAnotherSession(history, edit);
  const { isOne, to } = parseRange(range);
  if (!isOne) {
    const { messages, start, end, before, after } = resolveRecentRange(scope, range);
    // The files of a merged message are on the branch that it came from.
    const upTo = (point: Point, count: number): OpId[] => [point.id, messages[count - 1]?.op ?? []].flat();
    const [starts, ends] = [upTo(before, start), upTo(after, end)];
    const floor = sharedFloor(history, [...starts, ...ends], INTO_MERGES);
    const [earlier, through] = [idsBehind(history, starts, floor), idsBehind(history, ends, floor)];
    const what = `the file changes of ${end - start === 1 ? "the message" : `${end - start} messages, from`} ${quoted(history, messages[start]?.entry.message)}`;
    return {
      includes: (edit) => through.has(edit.id) && !earlier.has(edit.id) && isAsked(edit) && !isOwnRewind(history, edit),
      includesUncaptured: (by) => to === "HEAD" && by !== OUTSIDE.author,
      floor,
      what,
    };
  }

  const point = scope.resolve(range);
  const prompt = promptOf(history, point);
  const turn = prompt === null ? "" : ` the turn that began ${quoted(history, prompt)}`;
  if (point.kind === "file.patched" || point.kind === "session.reverted")
    return {
      includes: ({ id }) => id === point.id,
      floor: point.generation - 1,
      what: `one change${turn && ` of${turn}`}`,
    };
  if (point.kind === "branch.merged") {
    const brought = broughtBy(history, point);
    const merge = { point, edits: brought.size };
    const floor =
      [...brought].reduce((least, id) => Math.min(least, history.point(id).generation), point.generation) - 1;
    return { includes: ({ id }) => brought.has(id), floor, merge, what: "the file changes of a merge" };
  }
  if (OF_NO_TURN.has(point.kind) && !namesTip(scope, range)) {
    const hint =
      "Name a message, an op that changed files, or a range, `A..B`. `respool undo` takes back a rewind or a rewrite.";
    throw new RespoolError("BAD_RANGE", `"${range}" is a ${point.kind} op, which is in no turn.`, hint);
  }
  if (prompt === null) {
    const hint = "Name a message after the first prompt, an op that changed files, or a range, `A..B`.";
    throw new RespoolError("BAD_RANGE", `"${range}" is in no turn.`, hint);
  }
  // A turn that was replayed can still be named by its first id.
  const original = originalOf(history, prompt);
  const isInTurn = (edit: Point): boolean => {
    const asked = promptOf(history, edit);
    // A replayed prompt holds the changes that came before it.
    return asked !== null && asked !== edit.id && originalOf(history, asked) === original;
  };
  return {
    // A revert is about earlier work, whichever prompt it follows.
    includes: (edit) => edit.kind !== "session.reverted" && isAsked(edit) && isInTurn(edit),
    includesUncaptured: (author) => author !== OUTSIDE.author && isInTurn({ ...scope.head, id: "", author }),
    floor: history.point(original).generation,
    what: `the file changes of${turn}`,
  };
}

/** A rewind with `--keep-others` is no message's change. */
function isOwnRewind(history: History, { id, kind }: Point): boolean {
  return kind === "session.reverted" && "toward" in history.reading(id).body;
}

function idsBehind(history: History, points: OpId[], floor: number): Set<OpId> {
  return new Set(points.flatMap((id) => [...editsBehind(history, id, INTO_MERGES, floor)].map((edit) => edit.id)));
}

/** A replayed message's op only names it. */
function originalOf(history: History, op: OpId): OpId {
  const reading = history.point(op).kind === "message.picked" ? history.reading(op) : undefined;
  return (reading?.kind === "message.picked" ? reading.body.added?.[0]?.message : undefined) ?? op;
}

function quoted(history: History, op: OpId | undefined): string {
  return JSON.stringify(previewOf(messageIn(history.reading(originalOf(history, op ?? "")))?.content ?? []));
}
