import type { Case } from "./case.ts";
import type { Repository } from "./repository.ts";

/** The newest `most` merge commits of another repository that have two parents and one base, each merged again. */
export function* recordedCases(git: Repository, source: string, most: number): Generator<Case> {
  git.git(["fetch", "--quiet", "--no-tags", source, "HEAD"]);
  const merges = git.git(["rev-list", "--parents", "--min-parents=2", "--max-parents=2", `-${most}`, "FETCH_HEAD"]);
  for (const [, name = "", ours = "", theirs = ""] of merges.matchAll(/(\w+) (\w+) (\w+)/g)) {
    const bases = git.git(["rev-list", "--boundary", `${ours}...${theirs}`]).includes("-")
      ? git.git(["merge-base", "--all", ours, theirs]).trim()
      : "";
    if (!/^\w+$/.test(bases) || bases === ours || bases === theirs) continue;
    const changedBy = (side: string): string[] =>
      git.git(["diff-tree", "-r", "-z", "--name-only", "--no-renames", bases, side]).split("\0");
    const tree = git.merge(ours, theirs);
    const paths = new Set([ours, theirs, tree ?? bases].flatMap(changedBy));
    yield {
      name,
      base: git.files(bases, paths),
      ours: git.files(ours, paths),
      theirs: git.files(theirs, paths),
      merged: tree === undefined ? undefined : git.files(tree, paths),
    };
  }
}
