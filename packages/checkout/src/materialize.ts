import { closeSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Entry, MissingObject, RespoolError, systemCode } from "@respool/model";
import { writeFailed } from "./disk.ts";
import { createFile, type Writer } from "./move/stage.ts";
import { removeIfEmpty } from "./move/write.ts";

/** Writes entries into `writer.root`, a new or empty folder, then runs `finish`. If either fails, all of it is removed. */
export async function writeTree(
  writer: Writer,
  entries: readonly [string, Entry][],
  finish: () => void,
): Promise<void> {
  const { root, objects, work } = writer;
  requireEmpty(root);
  for (const [path, entry] of entries) {
    if (entry.type === "file" && !objects.has(entry.hash)) throw new MissingObject(entry.hash, path);
  }

  let current = root;
  let created: string | undefined;
  try {
    created = mkdirSync(root, { recursive: true });
    work.begin("Writing files", entries.length);
    // Symlinks go last, so that nothing is written through one, even where names ignore case.
    const links: [string, string][] = [];
    for (const [path, entry] of entries) {
      current = path;
      const file = join(root, path);
      mkdirSync(entry.type === "folder" ? file : dirname(file), { recursive: true });
      if (entry.type === "file") closeSync(await createFile(writer, file, path, entry));
      if (entry.type === "symlink") links.push([path, entry.target]);
      await work.advance();
    }
    for (const [path, target] of links) {
      current = path;
      symlinkSync(target, join(root, path));
    }
    finish();
  } catch (error) {
    const names = new Set(current === root ? [] : entries.map(([path]) => path.split("/", 1)[0] ?? path));
    for (const name of names) rmSync(join(root, name), { recursive: true, force: true });
    // Others may have put something in the new folders meanwhile.
    for (let dir = root; created && dir.length >= created.length; dir = dirname(dir)) removeIfEmpty(dir);
    throw writeFailed(current, error);
  }
}

export function requireEmpty(dir: string): void {
  try {
    if (readdirSync(dir).length === 0) return;
  } catch (error) {
    if (systemCode(error) === "ENOENT") return;
    if (systemCode(error) !== "ENOTDIR") throw writeFailed(dir, error);
  }
  throw new RespoolError(
    "FOLDER_NOT_EMPTY",
    `${dir} is not an empty folder.`,
    "Name a new or empty folder. Nothing was changed.",
  );
}
