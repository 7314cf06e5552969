import { join } from "node:path";
import { Barrier, Folder } from "@respool/checkout";
import { diffTrees, EMPTY_TREE, type Hash } from "@respool/model";
import { Work } from "@respool/store";
import { onTestFinished } from "vitest";
import { describeFile, tempDir, write } from "./files.ts";
import { openStore } from "./store.ts";

/** A new folder with these files, watched by this process, with no engine above it. */
export async function openFolder(files: Record<string, string> = {}) {
  const [dir, store] = [tempDir(), openStore()];
  write(dir, files);
  const barrier = await Barrier.open(join(tempDir(), "cookies"));
  const folder = new Folder(
    store,
    { id: "folder", dir, tree: EMPTY_TREE, captured: 0 },
    { barrier, maxFileSize: 1000 },
  );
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

  return { dir, store, folder, capture, moveTo, contents };
}
