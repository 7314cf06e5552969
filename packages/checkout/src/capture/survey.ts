import { join, relative, sep } from "node:path";
import { childPath, foldersOf, isWithin, nameOf, parentPath } from "@respool/model";
import { isDenial } from "../disk.ts";
import { Repository } from "../git/repository.ts";
import { type Inherited, Rules } from "./rules.ts";
import type { Watcher } from "./watcher.ts";

/** One folder that a scan has entered. */
export interface Surveyed {
  rules: Rules;
  above: Inherited;
  subfolders: Set<string>;
  /** Its ignored names, and whether each is a folder. */
  ignored: Map<string, boolean>;
  /**
   * Files that the tree was found to hold unchanged, so that nobody has asked the rules about them. They are joined
   * by `/`, which takes less memory, until one is looked for.
   */
  unjudged: string | Set<string>;
}

/** What scans have learnt about a checkout besides its entries: its folders, their rules, and what is left out. */
export class Survey {
  /** Paths that cannot be captured, with the reason. */
  readonly skipped = new Map<string, string>();
  /** A worktree has no git index, so what its tree holds counts as tracked. */
  isWorktree = false;
  /** The repository that holds the checkout's root. */
  repository: Repository | null = null;
  readonly #root: string;
  readonly #watcher: Watcher;
  readonly #folders = new Map<string, Surveyed>();
  /** By the folder where each starts to count. Their own files are outside the watchers' sight. */
  readonly #repositories = new Map<string, Repository>();

  constructor(root: string, watcher: Watcher) {
    this.#root = root;
    this.#watcher = watcher;
  }

  folder(path: string): Surveyed | undefined {
    return this.#folders.get(path);
  }

  paths(): string[] {
    return [...this.#folders.keys()];
  }

  /** Reads the rules of a folder whose parent is known, and remembers it. */
  add(path: string, dir: string, names: readonly string[]): Surveyed {
    const parent = path === "" ? undefined : this.#folders.get(parentPath(path));
    const around = parent ? null : Repository.around(this.#root);
    const above = parent ? parent.rules.enter(nameOf(path)) : Rules.above(this.#root, around);
    const rules = new Rules(dir, above, (name) => names.includes(name));
    const repository = rules.started ?? around;
    if (!parent) this.repository = rules.started ?? above.repository;
    if (repository) this.#repositories.set(path, repository);
    const folder: Surveyed = { rules, above, subfolders: new Set(), ignored: new Map(), unjudged: "" };
    this.#folders.set(path, folder);
    parent?.subfolders.add(nameOf(path));
    return folder;
  }

  /** Forgets what was known of a path and of all below it, and stops watching there. */
  forget(path: string): void {
    const parent = this.#folders.get(parentPath(path));
    const name = nameOf(path);
    parent?.ignored.delete(name);
    if (parent?.unjudged) unjudgedIn(parent).delete(name);
    this.skipped.delete(path);
    this.#watcher.unwatch(path);
    if (!this.#folders.has(path)) return;
    parent?.subfolders.delete(name);
    for (const skipped of this.skipped.keys()) if (isWithin(skipped, path)) this.skipped.delete(skipped);
    this.#forgetFolder(path);
  }

  /** Whether this folder's own rule files differ from those that it was scanned under. */
  rulesChanged(path: string): boolean {
    const folder = this.#folders.get(path);
    // It may have been skipped for a rule file that could not be read.
    if (!folder) return this.skipped.has(path);
    try {
      return new Rules(join(this.#root, path), folder.above).fingerprint !== folder.rules.fingerprint;
    } catch (error) {
      if (isDenial(error)) return true;
      throw error;
    }
  }

  /** Paths to look at again because git's exclude files or its index changed. */
  staleByGit(): string[] {
    if (this.#repositories.size === 0) return [];
    return [...this.#repositories].flatMap(([path, repository]) => {
      if (repository.sourcesChanged()) return [path];
      const inside = repository.retracked().map((tracked) => relative(this.#root, join(repository.dir, tracked)));
      return inside.map((tracked) => tracked.split(sep).join("/"));
    });
  }

  /** The path at or above `path` that is not captured, if there is one. `reason` is absent where it is ignored. */
  leftOut(path: string): { path: string; reason?: string } | undefined {
    for (const at of [path, ...foldersOf(path)]) {
      const reason = this.skipped.get(at);
      if (reason !== undefined) return { path: at, reason };
      const parent = this.#folders.get(parentPath(at));
      if (parent && this.#ignores(parent, nameOf(at))) return { path: at };
    }
    return undefined;
  }

  /** The paths below `path` that were ignored at the last scan, and that the rule files now on disk would capture. */
  *exposed(path: string, above = this.#folders.get(path)?.above): Generator<string> {
    const folder = this.#folders.get(path);
    if (!folder || !above) return;
    const rules = new Rules(join(this.#root, path), above);
    const unasked = [...namesIn(folder.unjudged)].filter((name) => this.#rulesOut(folder, name));
    for (const name of [...folder.ignored.keys(), ...unasked]) {
      if (rules.verdict(name, folder.ignored.get(name) ?? false) === "captured") yield childPath(path, name);
    }
    for (const name of folder.subfolders) {
      if (rules.verdict(name, true) !== "ignored") yield* this.exposed(childPath(path, name), rules.enter(name));
    }
  }

  #ignores(folder: Surveyed, name: string): boolean {
    return folder.ignored.has(name) || (unjudgedIn(folder).has(name) && this.#rulesOut(folder, name));
  }

  #rulesOut({ rules }: Surveyed, file: string): boolean {
    return rules.verdict(file, false, this.isWorktree) === "ignored";
  }

  #forgetFolder(path: string): void {
    for (const name of this.#folders.get(path)?.subfolders ?? []) this.#forgetFolder(childPath(path, name));
    this.#folders.delete(path);
    this.#repositories.delete(path);
    this.#watcher.unwatch(path);
  }
}

function namesIn(unjudged: Surveyed["unjudged"]): Iterable<string> {
  return typeof unjudged === "string" ? unjudged.split("/").filter(Boolean) : unjudged;
}

function unjudgedIn(folder: Surveyed): Set<string> {
  if (typeof folder.unjudged === "string") folder.unjudged = new Set(namesIn(folder.unjudged));
  return folder.unjudged;
}
