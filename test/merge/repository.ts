import { spawnSync } from "node:child_process";
import { bytesOf } from "../../scripts/lib/output.ts";
import type { Blob, Files } from "./case.ts";

const ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };

/** A bare git repository to merge in, with none of this machine's settings. */
export class Repository {
  readonly #dir: string;

  constructor(dir: string) {
    this.#dir = dir;
    this.git(["init", "--bare", "--quiet"]);
  }

  git(args: string[], input = ""): string {
    const options = { env: ENV, input: Buffer.from(input, "latin1") };
    return bytesOf(["git", "--git-dir", this.#dir, ...args], options).toString("latin1");
  }

  /** The tree that `git merge-tree --write-tree` gives, if it is clean. */
  merge(ours: string, theirs: string): string | undefined {
    const args = ["--git-dir", this.#dir, "merge-tree", "--write-tree", ours, theirs];
    const { status, stdout, stderr } = spawnSync("git", args, { env: ENV, encoding: "utf8" });
    if (status !== 0 && status !== 1) throw new Error(`git merge-tree failed: ${stderr}`);
    return status === 0 ? stdout.trim() : undefined;
  }

  /** The files of a tree or a commit, without submodules. With `paths`, only those. */
  files(tree: string, paths?: ReadonlySet<string>): Files {
    const rows = [...this.git(["ls-tree", "-rz", tree]).matchAll(/(\d+) blob (\w+)\t([^\0]+)\0/g)];
    const wanted = rows.filter(([, , , path = ""]) => paths?.has(path) ?? true);
    const blobs = this.git(["cat-file", "--batch=%(objectsize)"], wanted.map(([, , id]) => `${id}\n`).join(""));
    const files: Files = new Map();
    let at = 0;
    for (const [, mode, , path = ""] of wanted) {
      const start = blobs.indexOf("\n", at) + 1;
      const end = start + Number(blobs.slice(at, start));
      files.set(path, { text: blobs.slice(start, end), mode: mode as Blob["mode"] });
      at = end + 1;
    }
    return files;
  }
}
