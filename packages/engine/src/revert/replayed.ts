import { type History, listed, type OpId, type Point } from "@respool/model";

/**
 * A rebase or a pick folds all changes between two messages into one op, under one name. Warns of those among `edits`
 * that hold another's work, and that are `taken` back or hold work by `author`.
 */
export function replayWarnings(
  history: History,
  edits: readonly Point[],
  taken: readonly Point[],
  author?: string,
): string[] {
  const ids = new Set(taken.map(({ id }) => id));
  const mixed = edits.flatMap((edit) =>
    [...authorsFoldedInto(history, edit)]
      .filter((by) => by !== edit.author && (ids.has(edit.id) || by === author))
      .map((by) => `changes by ${by} to ${edit.author}`),
  );
  if (mixed.length === 0) return [];
  return [`A rebase or a pick credited ${listed([...new Set(mixed)])}, so they were not told apart. Check the files.`];
}

function authorsFoldedInto(history: History, edit: Point): Set<string> {
  const authors = new Set<string>();
  for (let id = lastFolded(history, edit); id !== undefined; ) {
    const { kind, author, parents } = history.point(id);
    if (kind === "message.appended") break;
    if (kind === "file.patched" && author !== null) authors.add(author);
    id = parents[0];
  }
  return authors;
}

/** The newest of the original ops whose changes a replayed edit repeats. */
function lastFolded(history: History, edit: Point): OpId | undefined {
  if (edit.kind === "file.patched") return undefined;
  const { kind, body } = history.reading(edit.id);
  if (kind === "branch.rebased") return body.since;
  if (kind === "branch.picked") return body.from;
  const original = kind === "message.picked" ? body.added?.[0]?.message : undefined;
  return original === undefined ? undefined : history.point(original).parents[0];
}
