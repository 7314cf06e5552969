import type { Stats } from "node:fs";
import { join } from "node:path";
import { type Change, type Entry, foldersOf, parentPath, RespoolError, type Version } from "@respool/model";
import { lstatOrNull } from "../disk.ts";

/** A change to make on disk. */
export interface Step extends Change {
  /** The file or symlink that was found to be `before`, and when that reading began. */
  checked?: { stats: Stats; at: number };
}

/** What is stored before a move touches the disk: enough to take it back after a crash. */
export interface Intent {
  /** Part of the name of every file that the move stages. */
  id: string;
  steps: Change[];
}

export function isVersion(entry: Entry | null): entry is Entry & Version {
  return entry !== null && entry.type !== "folder";
}

/** Looks at the folders above paths, once each, and never through a symlink. */
export class Parents {
  readonly #root: string;
  readonly #kinds = new Map<string, "folder" | "absent" | "other">([["", "folder"]]);

  constructor(root: string) {
    this.#root = root;
  }

  /** Whether `path` is reached through real folders alone. */
  reach(path: string): boolean {
    return this.#kind(parentPath(path)) === "folder";
  }

  /** The innermost real folder above `path`. */
  nearest(path: string): string {
    return [...foldersOf(path)].find((folder) => this.#kind(folder) === "folder") ?? "";
  }

  /** The file or symlink that stands where a folder above `path` should be. */
  blocker(path: string): string | undefined {
    return [...foldersOf(path)].find((folder) => this.#kind(folder) === "other");
  }

  #kind(folder: string): "folder" | "absent" | "other" {
    let kind = this.#kinds.get(folder);
    if (!kind) {
      const stats = this.reach(folder) ? lstatOrNull(join(this.#root, folder)) : null;
      kind = !stats ? "absent" : stats.isDirectory() ? "folder" : "other";
      this.#kinds.set(folder, kind);
    }
    return kind;
  }
}

/** The disk is not as the last capture found it. Capturing again and replanning may succeed. */
export class FileChanged extends RespoolError {
  readonly path: string;

  constructor(path: string) {
    super(
      "FILE_CHANGED",
      `${path} keeps changing, so nothing was moved.`,
      "Stop what is writing to it, then try again.",
    );
    this.path = path;
  }
}
