import { splitLines } from "../diff/text.ts";
import type { Entry } from "../files/entry.ts";
import type { Trees } from "../files/trees.ts";
import type { Divergence } from "../log/divergence.ts";
import type { History } from "../log/history.ts";
import type { Hash, Objects } from "../objects.ts";
import { align } from "./align.ts";
import { hasDeletion, withDeletion } from "./conflict.ts";
import { lineKey } from "./line-counts.ts";
import { type Loss, lostLines } from "./lost-lines.ts";
import { mergeEntries } from "./merge-entries.ts";
import { placeEntries } from "./place.ts";
import { Candidates, type Named, Similarity } from "./similarity.ts";
import { type Content, contentAt, fileOf, textsAt } from "./versions.ts";

/** Puts back into a merged tree the lines that it lost. Their place is a guess, so they come back as conflicts. */
export function keepLost(history: History, divergence: Divergence, merged: Hash): Hash {
  const losses = lostLines(history, divergence, merged);
  if (losses.length === 0) return merged;
  const { trees } = history;
  const homeOf = homes(trees, divergence, merged);
  const entries = new Map<string, Entry | null>();
  for (const loss of losses) {
    const path = homeOf(loss);
    const current = contentAt(entries.get(path) ?? trees.entry(merged, path));
    const written = contentAt(loss.change.after) as NonNullable<Content>;
    if (current === null) entries.set(path, hasDeletion(written) ? written : withDeletion(written, null));
    else entries.set(path, mergeEntries(trees.objects, null, current, rival(trees.objects, current, written, loss)));
  }
  return placeEntries(trees, [merged], entries, entries.keys());
}

/** Finds where the file of a loss is now: at its own path, or else at the new path that is most like it. */
function homes(trees: Trees, divergence: Divergence, merged: Hash): (loss: Loss) => string {
  const similarity = new Similarity(trees.objects);
  const changed = new Candidates(
    divergence.paths().flatMap((path): Named[] => {
      const file = trees.entry(merged, path);
      return file?.type === "file" ? [{ path, file }] : [];
    }),
  );
  return ({ point, change: { path, after: file } }) => {
    if (contentAt(trees.entry(merged, path)) || file?.type !== "file") return path;
    const isNew = (other: Named): boolean => !contentAt(trees.entry(point.tree, other.path));
    return similarity.closest({ path, file }, changed, isNew)?.path ?? path;
  };
}

/** The version to set against `current`. In plain text, it differs only in the stretches that hold lost lines. */
function rival(objects: Objects, current: NonNullable<Content>, written: NonNullable<Content>, loss: Loss): Content {
  const texts = current.conflict || written.conflict ? undefined : textsAt(objects, [current, written]);
  if (!texts || current.type !== "file") return written;
  const [ours = [], theirs = []] = texts.map(splitLines);
  const lines = [...align(ours, [theirs], String)].flatMap(({ base, sides: [side = []] }) =>
    side.some((line) => loss.lines.has(lineKey(line))) ? side : base,
  );
  return fileOf(objects, lines.join(""), current.mode);
}
