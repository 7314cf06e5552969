import { RespoolError } from "@respool/model";
import type { Git } from "./git.ts";

/** Where in a repository an export goes. */
export interface Target {
  /** The full name of the new branch. */
  ref: string;
  /** The commit that it starts from, if there was one. */
  base: string | null;
  /** The checkout's place in the working tree: empty, or a path that ends in `/`. */
  prefix: string;
  algorithm: string;
}

/** Checks all that can refuse an export, before anything is written. */
export async function targetOf(git: Git, branch: string, base: string | null): Promise<Target> {
  const found = await git.attempt(["rev-parse", "--is-inside-work-tree", "--show-object-format", "--show-prefix"]);
  const [isInside, algorithm = "", ...prefix] = found.stdout.split("\n");
  if (!found.ok || isInside !== "true") {
    const hint = "Run `git init` there first, or use `respool materialize` for the files.";
    throw new RespoolError("NO_REPOSITORY", `Git finds no working tree at ${git.dir}. ${found.stderr}`.trim(), hint);
  }
  const ref = `refs/heads/${branch}`;
  if (/^(-|HEAD$|@$)/.test(branch) || !(await git.attempt(["check-ref-format", ref])).ok)
    throw new RespoolError("BAD_REQUEST", `Git does not allow a branch called "${branch}".`, "Choose another name.");

  const refs = (await git.run(["for-each-ref", "--format=%(refname)", "refs/heads"])).split("\n");
  // A branch with no commit yet has no ref, but making it would move that worktree's HEAD.
  const worktrees = (await git.run(["worktree", "list", "--porcelain"])).split("\n");
  const taken = [...refs, ...worktrees.flatMap((line) => /^branch (.+)/.exec(line)?.[1] ?? [])].find(
    (other) => other === ref || other.startsWith(`${ref}/`) || ref.startsWith(`${other}/`),
  );
  if (taken) {
    const message = `Git already has the branch "${taken.slice("refs/heads/".length)}".`;
    throw new RespoolError("BRANCH_EXISTS", message, "An export only makes new branches. Choose another name.");
  }

  // The id comes from an op, which a peer may have written.
  const isId = base !== null && /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(base);
  if (base !== null && !(isId && (await git.attempt(["cat-file", "-t", base])).stdout === "commit")) {
    const message = `The session began at commit ${base.slice(0, 12)}, which this repository lacks.`;
    throw new RespoolError("NO_REPOSITORY", message, "Fetch that commit, and export again.");
  }
  return { ref, base, prefix: prefix.join("\n"), algorithm };
}
