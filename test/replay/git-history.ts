import { join } from "node:path";
import { textOf } from "../../scripts/lib/output.ts";
import type { Scratch } from "../../scripts/lib/scratch.ts";
import { type History, untar } from "./history.ts";

/** The commits that lead to `HEAD` by first parents, or the last `most` of them. The repository is only read. */
export function gitHistory(repository: string, most: number | undefined, scratch: Scratch): History {
  const git = (...args: string[]): string => textOf(["git", "-C", repository, ...args]);
  const archive = join(scratch.folder("archive"), "commit.tar");
  const commits = git("rev-list", "--first-parent", "--reverse", `--max-count=${most ?? -1}`, "HEAD").split("\n");
  const stepOf = new Map(commits.map((commit, index) => [commit, index]));
  return {
    // As in the replay, a merge is one step. A line from before the first step belongs to that one.
    blame: (path) =>
      git("blame", "--first-parent", "--porcelain", "--ignore-revs-file=", commits.at(-1) ?? "", "--", path)
        .split("\n")
        .flatMap((line) => /^([0-9a-f]{40,64}) \d+ \d+/.exec(line)?.[1] ?? [])
        .map((commit) => stepOf.get(commit) ?? 0),
    name: `Git history to ${git("rev-parse", "--short", "HEAD")}`,
    steps: commits.map((commit) => ({
      label: commit.slice(0, 12),
      message: git("show", "--no-patch", "--format=%H%n%B", commit),
      extract(dir) {
        git("archive", "--output", archive, commit);
        untar(archive, dir);
      },
    })),
  };
}
