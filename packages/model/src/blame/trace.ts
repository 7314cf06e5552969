import { diffLines } from "../diff/line-diff.ts";
import { splitLines } from "../diff/text.ts";
import { absenceOf } from "../files/absent.ts";
import { diffTrees } from "../files/diff-trees.ts";
import type { Version } from "../files/entry.ts";
import type { Trees } from "../files/trees.ts";
import { Candidates, Similarity } from "../merge/similarity.ts";
import type { Hash } from "../objects.ts";

/** Larger files are not read as lines. */
export const MAX_BLAMED_SIZE = 32 * 1024 * 1024;

/** A file or symlink in one tree. */
export interface Located {
  tree: Hash;
  path: string;
  version: Version;
}

/** A line that is being followed: its index in the blamed file, and in the version at hand. */
export type Traced = [blamed: number, here: number];

/** A symlink's content is its target, as in git. */
export function bytesOfVersion({ objects }: Trees, version: Version): Buffer {
  return version.type === "file" ? objects.get(version.hash) : Buffer.from(version.target);
}

export function sameBytes(a: Version, b: Version): boolean {
  return a.type === "file" ? b.type === "file" && a.hash === b.hash : b.type === "symlink" && a.target === b.target;
}

/** The same file in another tree: at its path, or else the most similar of those that only that tree has. */
export function counterpart(trees: Trees, file: Located, tree: Hash): Located | undefined {
  if (tree === file.tree) return file;
  const { path, version } = file;
  const there = trees.entry(tree, path);
  if (there && there.type !== "folder") return { tree, path, version: there };
  if (version.type !== "file") return undefined;
  const gone = diffTrees(trees, tree, file.tree).flatMap(({ path, before, after }) =>
    before?.type === "file" && after?.type !== "file" ? [{ path, file: before }] : [],
  );
  const found = new Similarity(trees.objects).closest({ path, file: version }, new Candidates(gone));
  return found && { tree, path: found.path, version: found.file };
}

/** Parts `lines` of one version into those that `earlier` has too, by their indexes there, and the rest. */
export function traceBack(
  trees: Trees,
  version: Version,
  earlier: Version,
  lines: readonly Traced[],
): { passed: Traced[]; left: Traced[] } {
  if ((earlier.type === "file" && earlier.size > MAX_BLAMED_SIZE) || absenceOf(trees.objects, earlier))
    return { passed: [], left: [...lines] };
  // One character for each byte, so that any encoding compares exactly.
  const linesOf = (one: Version): string[] => splitLines(bytesOfVersion(trees, one).toString("latin1"));
  const [from, to] = [linesOf(earlier), linesOf(version)];
  const indexes = new Int32Array(to.length).fill(-1);
  let [fromAt, toAt] = [0, 0];
  for (const { toStart, toEnd, fromEnd } of diffLines(from, to, "blame")) {
    while (toAt < toStart) indexes[toAt++] = fromAt++;
    [fromAt, toAt] = [fromEnd, toEnd];
  }
  while (toAt < to.length) indexes[toAt++] = fromAt++;

  const [passed, left]: [Traced[], Traced[]] = [[], []];
  for (const line of lines) {
    const index = indexes[line[1]] ?? -1;
    if (index < 0) left.push(line);
    else passed.push([line[0], index]);
  }
  return { passed, left };
}
