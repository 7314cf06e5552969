import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PLAIN_GIT } from "../../../scripts/lib/git-environment.ts";
import { Shell } from "../shell.ts";
import type { Tool } from "./tool.ts";

const CHECKPOINT = [
  ["git", "add", "-A"],
  ["git", "write-tree"],
];

/** A git directory apart from the folder, with `feature.manyFiles`, as coding agents keep for their checkpoints. */
export const shadowGit: Tool = {
  name: "shadow git",
  needs: ["git"],
  async open(dir, scratch) {
    const gitDir = scratch.folder("git");
    const shell = new Shell(dir, { ...PLAIN_GIT, GIT_DIR: gitDir, GIT_WORK_TREE: dir });
    await shell.text(["git", "init"], ["git", "config", "feature.manyFiles", "true"]);
    // Otherwise the folder's own .gitattributes could change line ends, and a rewind would not restore the bytes.
    mkdirSync(join(gitDir, "info"), { recursive: true });
    writeFileSync(join(gitDir, "info/attributes"), "* -text -ident -working-tree-encoding\n");

    return {
      store: gitDir,
      firstCapture: async () => void (await shell.text(...CHECKPOINT)),
      checkpoint: () => shell.text(...CHECKPOINT),
      rewind: async (point) => void (await shell.text(...CHECKPOINT, ["git", "read-tree", "--reset", "-u", point])),
      paths: async () => (await shell.text(["git", "ls-files", "-z"])).split("\0").filter(Boolean),
      read: (point, path) => shell.bytes(["git", "cat-file", "blob", `${point}:${path}`]),
      close: async () => shell.close(),
    };
  },
};
