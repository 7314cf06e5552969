import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PLAIN_GIT } from "../../../scripts/lib/git-environment.ts";
import { bytesOf, textOf } from "../../../scripts/lib/output.ts";
import { remove } from "../../../scripts/lib/scratch.ts";
import type { Tool } from "./tool.ts";

/** A git directory apart from the folder, with `feature.manyFiles`, as coding agents keep for their checkpoints. */
export const shadowGit: Tool = {
  name: "shadow git",
  async open(dir, scratch) {
    const gitDir = scratch.folder("git");
    const options = { cwd: dir, env: { ...PLAIN_GIT, GIT_DIR: gitDir, GIT_WORK_TREE: dir } };
    const git = (...args: string[]): string => textOf(["git", ...args], options);
    const checkpoint = (): string => {
      git("add", "-A");
      return git("write-tree");
    };

    git("init");
    git("config", "feature.manyFiles", "true");
    // Otherwise the folder's own .gitattributes could change line ends, and a rewind would not restore the bytes.
    mkdirSync(join(gitDir, "info"), { recursive: true });
    writeFileSync(join(gitDir, "info/attributes"), "* -text -ident -working-tree-encoding\n");

    return {
      async firstCapture() {
        checkpoint();
      },
      checkpoint: async () => checkpoint(),
      async rewind(point) {
        checkpoint();
        git("read-tree", "--reset", "-u", point);
      },
      paths: async () => git("ls-files", "-z").split("\0").filter(Boolean),
      read: async (point, path) => bytesOf(["git", "cat-file", "blob", `${point}:${path}`], options),
      close: async () => remove(gitDir),
    };
  },
};
