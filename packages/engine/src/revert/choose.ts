import {
  editsBehind,
  type History,
  INTO_MERGES,
  messageIn,
  type OpId,
  type Point,
  previewOf,
  promptOf,
  RespoolError,
} from "@respool/model";
import { OUTSIDE } from "../call.ts";
import { parseRange, resolveRange } from "../rewrite/range.ts";
import type { Scope } from "../scope.ts";

/** Which edits a revert means, and how its note names them. */
export interface Choice {
  includes(edit: Point): boolean;
  what: string;
}

/** Whether an edit is the work of another session in the same folder. */
export function isOfAnotherSession(history: History, { id, kind }: Point): boolean {
  return kind === "file.patched" && "session" in history.reading(id).body;
}

export function byAuthor(author: string): Choice {
  return { includes: (edit) => edit.author === author, what: `every file change by ${author}` };
}

/** A range of messages, one message's whole turn, or one op that changed files. */
export function byRange(scope: Scope, range: string): Choice {
  const { history } = scope.log;
  // What people and other sessions did meanwhile was not asked for in these messages.
  const isAsked = (edit: Point): boolean => edit.author !== OUTSIDE.author && !isOfAnotherSession(history, edit);
  if (!parseRange(range).isOne) {
    const { messages, start, end, before, after } = resolveRange(scope, range);
    // The files of a merged message are on the branch that it came from.
    const upTo = (point: Point, count: number): Set<OpId> =>
      new Set([point.id, messages[count - 1]?.op ?? []].flat().flatMap((id) => idsBehind(history, id)));
    const [earlier, through] = [upTo(before, start), upTo(after, end)];
    const what = `the file changes of ${end - start === 1 ? "the message" : `${end - start} messages, from`} ${quoted(history, messages[start]?.entry.message)}`;
    return { includes: (edit) => through.has(edit.id) && !earlier.has(edit.id) && isAsked(edit), what };
  }

  const point = scope.resolve(range);
  const prompt = promptOf(history, point);
  const turn = prompt === null ? "" : ` the turn that began ${quoted(history, prompt)}`;
  if (point.kind === "file.patched" || point.kind === "session.reverted")
    return { includes: ({ id }) => id === point.id, what: `one change${turn && ` of${turn}`}` };
  if (point.kind === "branch.merged") {
    const brought = new Set(idsBehind(history, point.id));
    for (const id of idsBehind(history, point.parents[0] ?? point.id)) brought.delete(id);
    return { includes: ({ id }) => brought.has(id), what: "the file changes of a merge" };
  }
  if (prompt === null) {
    const hint = "Name a message after the first prompt, an op that changed files, or a range, `A..B`.";
    throw new RespoolError("BAD_RANGE", `"${range}" is in no turn.`, hint);
  }
  const { generation } = history.point(prompt);
  return {
    includes: (edit) => edit.generation > generation && promptOf(history, edit) === prompt && isAsked(edit),
    what: `the file changes of${turn}`,
  };
}

function idsBehind(history: History, id: OpId): OpId[] {
  return [...editsBehind(history, id, INTO_MERGES)].map((edit) => edit.id);
}

/** A replayed message's op only names it. */
function quoted(history: History, op: OpId | undefined): string {
  const reading = history.reading(op ?? "");
  const named = reading.kind === "message.picked" ? reading.body.added?.[0]?.message : undefined;
  return JSON.stringify(previewOf(messageIn(named ? history.reading(named) : reading)?.content ?? []));
}
