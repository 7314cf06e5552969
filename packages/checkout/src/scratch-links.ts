import { type Dirent, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { childPath, type Hash, nameOf, parentPath, type Trees } from "@respool/model";

/** Where package managers install. Other ignored paths are mostly built from the files, and would be stale. */
const DEPENDENCY_FOLDERS = ["node_modules", "bower_components", ".venv", "venv", "vendor", "deps", "Pods", ".bundle"];
/** What tools write among the packages. Each run gets its own. */
const CACHES = new Set([".cache", ".tmp", ".vite", ".vite-temp", ".vitest"]);

/** A checkout that lends its ignored dependencies, and the tree that was last captured there. */
export interface Lender {
  dir: string;
  tree: Hash;
}

/** A link, or a folder of them. */
export type Borrowed = { type: "symlink"; target: string } | { type: "links"; children: Map<string, Borrowed> };

/** The links by which a scratch folder uses what its lenders have installed. The first lender to have a path gives it. */
export class ScratchLinks {
  readonly #root: string;
  readonly #trees: Trees;
  readonly #lenders: readonly Lender[];
  readonly #extra: readonly string[];
  readonly #found = new Map<string, Map<string, Borrowed>>();

  constructor(root: string, trees: Trees, lenders: readonly Lender[], extra: readonly string[]) {
    this.#root = root;
    this.#trees = trees;
    this.#lenders = lenders;
    this.#extra = extra;
  }

  /** What is borrowed directly in a folder of the tree, by name. */
  in(folder: string): Map<string, Borrowed> {
    const known = this.#found.get(folder);
    if (known) return known;
    const found = new Map<string, Borrowed>();
    const extra = this.#extra.filter((path) => parentPath(path) === folder).map(nameOf);
    for (const { dir, tree } of this.#lenders) {
      for (const { name } of listOrEmpty(join(dir, folder))) {
        if (found.has(name) || !(DEPENDENCY_FOLDERS.includes(name) || extra.includes(name))) continue;
        if (this.#trees.find(tree, childPath(folder, name))) continue;
        const target = join(dir, folder, name);
        found.set(name, isFolder(target) ? this.#mirror(realpathSync(target)) : { type: "symlink", target });
      }
    }
    this.#found.set(folder, found);
    return found;
  }

  /** A link for each package, not one for the folder: so emptying it harms nothing, and a workspace's links can be turned. */
  #mirror(dir: string): Borrowed {
    const children = new Map<string, Borrowed>();
    for (const entry of listOrEmpty(dir)) {
      const [{ name }, path] = [entry, join(dir, entry.name)];
      if (CACHES.has(name)) continue;
      if (entry.isDirectory() && (name === ".bin" || name.startsWith("@"))) children.set(name, this.#mirror(path));
      else {
        const target = entry.isSymbolicLink() ? this.#turned(resolve(dir, readlinkSync(path))) : path;
        children.set(name, { type: "symlink", target });
      }
    }
    return { type: "links", children };
  }

  /** A link into a checkout must lead to the files under test instead. */
  #turned(target: string): string {
    for (const { dir } of this.#lenders) {
      const inside = relative(dir, target);
      if (inside.split(sep)[0] !== ".." && !isAbsolute(inside)) return join(this.#root, inside);
    }
    return target;
  }
}

/** What cannot be listed lends nothing. */
function listOrEmpty(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch {
    return [];
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
