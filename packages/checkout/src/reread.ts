import { isUtf8 } from "node:buffer";
import { lstatSync, readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { type Child, EMPTY_FOLDER, EMPTY_TREE, isSafeName, systemCode, type Trees, updateFolder } from "@respool/model";
import { type FileReader, readFile } from "./capture/read-entry.ts";
import { type Inherited, Rules } from "./capture/rules.ts";
import { Repository } from "./git/repository.ts";

/** Gives the entry of the plain file at a path, or null for anything else, and for whatever cannot be read. */
export async function rereadFile(reader: FileReader, file: string): Promise<Child | null> {
  return orNothing(async () => {
    const found = lstatSync(file).isFile() ? await readFile(reader, file, true) : undefined;
    return found?.kind === "entry" ? found.entry : null;
  });
}

/**
 * Reads a checkout as a first capture would, and records nothing: each file goes to `read`, and each tree node to
 * `trees`. A folder that has not changed since a point gives that point's nodes again.
 */
export async function rereadFolder(
  root: string,
  read: (file: string) => Promise<Child | null>,
  trees: () => Trees,
): Promise<void> {
  const folderAt = async (dir: string, above: Inherited): Promise<Child | null> => {
    const names = readdirSync(dir);
    if (names.length === 0) return EMPTY_FOLDER;
    const rules = new Rules(dir, above, (name) => names.includes(name));
    const children: [string, Child | null][] = [];
    const childAt = async (name: string): Promise<Child | null> => {
      const path = join(dir, name);
      const stats = lstatSync(path);
      if (rules.verdict(name, stats.isDirectory()) === "ignored") return null;
      if (stats.isDirectory()) return folderAt(path, rules.enter(name));
      if (!stats.isSymbolicLink()) return read(path);
      const target = readlinkSync(path, "buffer");
      return isUtf8(target) ? { type: "symlink", target: target.toString() } : null;
    };
    for (const name of names.filter(isSafeName)) children.push([name, await orNothing(() => childAt(name))]);
    return updateFolder(trees(), EMPTY_TREE, children);
  };
  await orNothing(() => folderAt(root, Rules.above(root, Repository.around(root))));
}

/** A path that is gone or unreadable only has nothing to give. */
async function orNothing(read: () => Promise<Child | null>): Promise<Child | null> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof Error && "syscall" in error && systemCode(error) !== "EMFILE") return null;
    throw error;
  }
}
