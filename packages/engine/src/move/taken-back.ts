import { type Change, type ChatDifference, fileOpsTakenBack, type Point, type Reading } from "@respool/model";
import type { Present } from "../record/capture.ts";
import type { Scope } from "../scope.ts";

export interface TakenBack {
  authors: string[];
  /** Changes that another session made in the same folder. */
  others: { author: string; session: string; path: string }[];
}

/** Whose messages and file changes a rewind to `target` takes back. */
export function takenBack(
  scope: Scope,
  present: Present,
  target: Point,
  changes: Change[],
  chat?: ChatDifference,
): TakenBack {
  const { history } = scope.log;
  const authors = new Set(chat?.removed.map(({ message }) => history.point(message).author));
  const others: TakenBack["others"] = [];
  const paths = new Set(changes.map(({ path }) => path));
  const recorded = paths.size > 0 ? fileOpsTakenBack(history, scope.head.id, target.id) : [];

  const note = (author: string | null, { kind, body }: Reading): void => {
    if (kind === "message.appended" || author === null) return;
    for (const { path } of body.changes ?? []) {
      if (!paths.has(path)) continue;
      authors.add(author);
      if (kind === "file.patched" && body.session) others.push({ author, session: body.session, path });
    }
  };
  for (const { author, action } of present.ops) note(author, action);
  for (const { id, kind, author } of recorded) if (kind !== "message.appended") note(author, history.reading(id));
  return { authors: [...authors].filter((author) => author !== null).sort(), others };
}
