import { join } from "node:path";
import { Barrier, Folder, type FolderOptions } from "@respool/checkout";
import { diffTrees, EMPTY_TREE, type Hash } from "@respool/model";
import { Work } from "@respool/store";
import { onTestFinished } from "vitest";
import { describeFile, tempDir, write } from "./files.ts";
import { openStore } from "./store.ts";

/** A new folder with these files, watched by this process, with no engine above it. */
export async function openFolder(
  files: Record<string, string> = {},
  options: Partial<FolderOptions> = {},
  dir = tempDir(),
) {
  const store = openStore();
  write(dir, files);
  const barrier = await Barrier.open(join(tempDir(), "cookies"));
  const open = () =>
    new Folder(store, store.folders.find("folder") ?? { id: "folder", dir, tree: EMPTY_TREE, captured: 0 }, {
      barrier,
      maxFileSize: 1000,
      ...options,
    });
  let folder = open();
  onTestFinished(() => {
    folder.close();
    barrier.close();
  });

  const capture = async (work = new Work(), scan = false) => {
    const tree = await folder.observe(work, scan);
    store.transaction(() => folder.advance(tree));
    return tree;
  };

  /** Captures, then moves the disk to `target`. `work` is that of the writing. */
  const moveTo = async (target: Hash, work = new Work()) => {
    const present = await capture();
    const plan = await folder.plan(new Work(), present, diffTrees(store.trees, present, target));
    await folder.move(
      work,
      plan,
      () => {},
      () => folder.advance(target),
    );
    return plan;
  };

  /** A tree in the form of `snapshot`. */
  const contents = (tree: Hash) =>
    Object.fromEntries(
      [...store.trees.entries(tree)].map(([path, entry]) => {
        if (entry.type === "file") return [path, describeFile(entry.mode, store.objects.get(entry.hash))];
        return [path, entry.type === "symlink" ? `link ${entry.target}` : "folder"];
      }),
    );

  /** Takes the folder up afresh, as a new daemon would. After a `kill`, nothing has been saved on the way out. */
  const restart = (how: "stop" | "kill") => {
    if (how === "kill") folder.forgetStats();
    folder.close();
    folder = open();
    return folder;
  };

  return { dir, store, folder, restart, capture, moveTo, contents };
}
