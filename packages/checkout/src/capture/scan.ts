import { isUtf8 } from "node:buffer";
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { sep } from "node:path";
import {
  afterEdit,
  type Child,
  childPath,
  compareText,
  EMPTY_FOLDER,
  type Entry,
  editTree,
  foldersOf,
  type Hash,
  isSafeName,
  nameOf,
  parentPath,
  sameContent,
  systemCode,
  type Trees,
} from "@respool/model";
import { isAbsence, isDenial, lstatOrNull, readFailed } from "../disk.ts";
import type { LeftAlone } from "../left-alone.ts";
import { isStagedName } from "../move/stage.ts";
import { Spellings } from "../spelling.ts";
import type { HardLinks } from "./hard-links.ts";
import { type Found, type Reader, readEntry, UNREADABLE } from "./read-entry.ts";
import { shapesRules } from "./rules.ts";
import type { StatCache } from "./stat-cache.ts";
import type { Survey, Surveyed } from "./survey.ts";
import type { Watcher } from "./watcher.ts";

const NEVER_CAPTURED = new Set([".git", ".jj", ".hg"]);
const MAX_PATH_BYTES = 4000;

export interface ScanParts {
  root: string;
  trees: Trees;
  survey: Survey;
  watcher: Watcher;
  stats: StatCache;
  leftAlone: LeftAlone;
  links: HardLinks;
  /** A worktree has no git index, so what its tree holds counts as tracked. */
  isWorktree: boolean;
}

/** One comparison of the disk with `base`, the tree that was last read or written. A path that is left out keeps its entry. */
export class Scan {
  /** The paths that differ. Visiting just these again finds the same differences. */
  readonly differing = new Set<string>();
  readonly #parts: ScanParts;
  readonly #reader: Reader;
  readonly #base: Hash;
  readonly #edits = new Map<string, Entry | null>();
  readonly #scanned = new Set<string>();
  /** Folders that were known before, and whose contents were looked at afresh. */
  readonly #revisited = new Set<string>();
  /** Whether a file was met that may have other names, which nothing has marked. */
  #metNewLink = false;

  constructor(parts: ScanParts, reader: Reader, base: Hash) {
    this.#parts = parts;
    this.#reader = reader;
    this.#base = base;
  }

  /** Looks at the marked paths, a folder with all that is in it, and gives the tree on disk. The root is `""`. */
  async run(marks: Iterable<string>, root: Stats): Promise<Hash> {
    const { survey, trees, leftAlone, links } = this.#parts;
    const paths = new Set(marks);
    const spellings = new Spellings(this.#parts.root);
    for (const path of paths) {
      if (shapesRules(nameOf(path)) && survey.rulesChanged(parentPath(path))) paths.add(parentPath(path));
      // After a change of case the old name may still find the file. Only its folder's listing can tell.
      if (survey.folder(parentPath(path)) && spellings.isMisspelt(path)) paths.add(parentPath(path));
    }
    if (!paths.has("")) {
      for (const path of [...paths]) for (const name of links.namesOf(path, !!survey.folder(path))) paths.add(name);
      await this.#visitMarked(paths);
    }
    if (paths.has("") || this.#metNewLink) await this.#visitRoot(root);
    if (this.#revisited.size > 0) leftAlone.releaseAll((path) => this.#hasGone(path));
    const tree = editTree(
      trees,
      this.#base,
      [...this.#edits].map(([path, after]) => ({ path, after })),
    );
    return editTree(
      trees,
      tree,
      this.#emptied(tree, paths).map((path) => ({ path, after: EMPTY_FOLDER })),
    );
  }

  #visitRoot(root: Stats): Promise<void> {
    this.#edits.clear();
    this.#revisited.add("");
    this.#parts.survey.forget("");
    this.#parts.links.clear();
    return this.#scanFolder("", root, { type: "tree", hash: this.#base, count: 0, conflicts: 0 });
  }

  async #visitMarked(paths: ReadonlySet<string>): Promise<void> {
    const { survey, trees } = this.#parts;
    for (const path of [...paths].sort(compareText)) {
      const parent = survey.folder(parentPath(path));
      if (parent && !this.#scanned.has(parentPath(path))) await this.#visit(parent, path, trees.find(this.#base, path));
    }
  }

  async #visit(parent: Surveyed, path: string, known: Child | null): Promise<void> {
    const { survey, leftAlone } = this.#parts;
    const name = nameOf(path);
    if (NEVER_CAPTURED.has(name) || isStagedName(name)) return;
    if (survey.folder(path) || parent.ignored.get(name)) this.#revisited.add(path);
    survey.forget(path);
    await this.#reader.work.advance();
    try {
      const stats = lstatSync(this.#file(path), { throwIfNoEntry: false });
      if (!stats) return this.#absent(path, known);
      const verdict = parent.rules.verdict(name, stats.isDirectory(), this.#parts.isWorktree && known !== null);
      if (leftAlone.holds(path, verdict) || verdict === "ignored") parent.ignored.set(name, stats.isDirectory());
      else if (!isSafeName(name)) survey.skipped.set(path, "its name could pass for `..` or a version control folder");
      else if (Buffer.byteLength(path) > MAX_PATH_BYTES) survey.skipped.set(path, "its path is too long");
      else await this.#take(path, await this.#read(path, stats, known), known);
    } catch (error) {
      if (systemCode(error) === "ENAMETOOLONG") survey.skipped.set(path, "its path is too long");
      else if (isAbsence(error)) this.#absent(path, known);
      else if (isDenial(error)) survey.skipped.set(path, UNREADABLE);
      else throw readFailed(path, error);
    }
  }

  async #read(path: string, stats: Stats, known: Child | null): Promise<Found> {
    if (stats.isFile() && !this.#parts.links.note(path, stats)) this.#metNewLink = true;
    const entry =
      stats.isFile() && stats.size <= this.#reader.maxFileSize ? this.#parts.stats.get(path, stats) : undefined;
    // Content that is about to be recorded must be in the store, whatever the cache remembers.
    if (entry && ((known?.type === "file" && known.hash === entry.hash) || this.#reader.objects.has(entry.hash))) {
      return { kind: "entry", entry, stats };
    }
    const readAt = Date.now();
    const found = await readEntry(this.#reader, this.#file(path), stats);
    if (found.kind === "entry" && found.entry.type === "file")
      this.#parts.stats.set(path, found.stats, found.entry.hash, readAt);
    return found;
  }

  async #take(path: string, found: Found, known: Child | null): Promise<void> {
    if (found.kind === "absent") this.#absent(path, known);
    else if (found.kind === "skipped") this.#parts.survey.skipped.set(path, found.reason);
    else if (found.kind === "folder") await this.#scanFolder(path, found.stats, known);
    else if (known?.type === "tree" || !sameContent(known, found.entry)) this.#replace(path, known, found.entry);
  }

  /** A folder that holds only what is left out is no entry of its own, unless it was one already. */
  async #scanFolder(path: string, stats: Stats, known: Child | null): Promise<void> {
    const { survey, watcher, trees } = this.#parts;
    this.#scanned.add(path);
    watcher.watch(path, this.#file(path), stats.dev);
    const names = new Set(readdirSync(this.#file(path)));
    const folder = survey.add(path, names);
    if (names.size === 0 && path !== "") {
      if (known?.type !== "folder") this.#replace(path, known, EMPTY_FOLDER);
      return;
    }
    if (known?.type === "file" || known?.type === "symlink") this.#replace(path, known, null);
    const children = known?.type === "tree" ? trees.children(known.hash) : new Map<string, Child>();
    for (const [name, child] of children) if (!names.has(name)) this.#absent(childPath(path, name), child);
    for (const name of names) await this.#visit(folder, childPath(path, name), children.get(name) ?? null);
  }

  #absent(path: string, known: Child | null): void {
    this.#parts.leftAlone.release(path);
    if (known) this.#replace(path, known, null);
    // Node shows a name that is not UTF-8 with U+FFFD in it, and then cannot find it.
    if (
      nameOf(path).includes("\ufffd") &&
      this.#list(parentPath(path))?.some((name) => isGarbled(name, nameOf(path)))
    ) {
      this.#parts.survey.skipped.set(path, "its name is not UTF-8");
    }
  }

  #replace(path: string, known: Child | null, after: Entry | null): void {
    if (known?.type === "tree") {
      for (const [inner] of this.#parts.trees.entries(known.hash, path)) {
        this.#edits.set(inner, null);
        this.#parts.stats.delete(inner);
      }
    } else if (after?.type !== "file") this.#parts.stats.delete(path);
    this.#edits.set(path, known?.type === "tree" ? after : afterEdit(this.#reader.objects, known, after));
    this.differing.add(path);
  }

  /** Folders that have become empty without an event of their own. */
  #emptied(tree: Hash, marks: ReadonlySet<string>): string[] {
    const { survey, trees } = this.#parts;
    const parents = new Set([...marks, ...this.differing].flatMap((path) => [...foldersOf(path)].slice(0, 1)));
    const emptied = [...parents].filter(
      (path) => survey.folder(path) && !trees.find(tree, path) && this.#list(path)?.length === 0,
    );
    for (const path of emptied) this.differing.add(path);
    return emptied;
  }

  /** Whether a path went with a folder, or while no watcher looked. */
  #hasGone(path: string): boolean {
    if (!["", ...foldersOf(path)].some((folder) => this.#revisited.has(folder))) return false;
    try {
      return lstatOrNull(this.#file(path)) === null;
    } catch (error) {
      if (isDenial(error)) return false;
      throw readFailed(path, error);
    }
  }

  #list(path: string): Buffer[] | undefined {
    try {
      return readdirSync(this.#file(path), "buffer");
    } catch (error) {
      if (isAbsence(error) || isDenial(error)) return undefined;
      throw readFailed(path, error);
    }
  }

  #file(path: string): string {
    return path === "" ? this.#parts.root : this.#parts.root + sep + path;
  }
}

function isGarbled(name: Buffer, shown: string): boolean {
  return !isUtf8(name) && name.toString() === shown;
}
