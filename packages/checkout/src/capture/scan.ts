import { isUtf8 } from "node:buffer";
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { sep } from "node:path";
import {
  afterEdit,
  type Child,
  childPath,
  type Edit,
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
import { IF_PRESENT, isAbsence, isDenial, lstatOrNull, readFailed } from "../disk.ts";
import type { LeftAlone } from "../left-alone.ts";
import { isStagedName } from "../move/stage.ts";
import { Spellings } from "../spelling.ts";
import { buildTree } from "./build-tree.ts";
import type { HardLinks } from "./hard-links.ts";
import { type Listing, listFiles } from "./listing.ts";
import { modeOf, type Reader, readEntry, sameReading, UNREADABLE } from "./read-entry.ts";
import { ReadPool } from "./read-pool.ts";
import { ThreadLost } from "./read-threads.ts";
import { shapesRules } from "./rules.ts";
import { type Seal, type Seals, sealOf } from "./seals.ts";
import { isSettled, type StatCache } from "./stat-cache.ts";
import type { Survey, Surveyed } from "./survey.ts";
import type { Watcher } from "./watcher.ts";

const NEVER_CAPTURED = new Set([".git", ".jj", ".hg"]);
const MAX_PATH_BYTES = 4000;
/** In bytes: what opening a file costs, and the most that one file counts, so that a large one alone starts no thread. */
const FILE_COST = 16 * 1024;
const MAX_FILE_COST = 1024 * 1024;
/** With this many paths marked, a few that need reading are a sign that the rest will. */
const MANY_MARKS = 256;

export interface ScanParts {
  root: string;
  trees: Trees;
  survey: Survey;
  watcher: Watcher;
  stats: StatCache;
  seals: Seals;
  leftAlone: LeftAlone;
  links: HardLinks;
}

/** One comparison of the disk with `base`, the tree that was last read or written. A path that is left out keeps its entry. */
export class Scan {
  /** The paths that differ. Visiting just these again finds the same differences. */
  readonly differing = new Set<string>();
  readonly #parts: ScanParts;
  readonly #reader: Reader;
  readonly #base: Hash;
  readonly #edits = new Map<string, Entry | null>();
  readonly #removed: string[] = [];
  /** The folders that were listed, with the new seal of each that needs one. */
  readonly #scanned = new Map<string, Seal | undefined>();
  /** Folders that were known before, and whose contents were looked at afresh. */
  readonly #revisited = new Set<string>();
  /** Whether a file was met that may have other names, which nothing has marked. */
  #metNewLink = false;
  /** How much more may be read on this thread before a pool takes over. */
  #allowance: number;
  #pool: ReadPool | undefined;
  /** Files that the pool did not find as they were listed. */
  readonly #returned: string[] = [];
  readonly #written: ReadonlySet<string>;
  #writtenIn: Set<string> | undefined;

  /**
   * Once about `bulkAfter` bytes have been read, threads read the rest. Files that were `written` to are read whatever
   * their stats say: a write sets the times as it begins, so one that stalls can end long after they have settled.
   */
  constructor(
    parts: ScanParts,
    reader: Reader,
    base: Hash,
    bulkAfter: number,
    written: ReadonlySet<string> = new Set(),
  ) {
    this.#written = written;
    this.#allowance = bulkAfter;
    this.#parts = parts;
    this.#reader = reader;
    this.#base = base;
  }

  get hasRemovals(): boolean {
    return this.#removed.length > 0;
  }

  /** Looks at the marked paths, a folder with all that is in it, and gives the tree on disk. The root is `""`. */
  async run(paths: Set<string>, root: Stats): Promise<Hash> {
    const { trees, leftAlone, seals } = this.#parts;
    this.#widen(paths);
    if (paths.size >= MANY_MARKS) this.#allowance /= 16;
    try {
      if (!paths.has("")) await this.#visitMarked(paths);
      if (paths.has("") || this.#metNewLink) await this.#visitRoot(root);
      if (this.#revisited.size > 0) leftAlone.releaseAll((path) => this.#hasGone(path));
      let tree = await buildTree(trees, this.#base, this.#edits, this.#reader.work);
      const emptied = this.#emptied(tree, paths);
      if (emptied.length > 0) tree = editTree(trees, tree, emptied);
      if (this.#pool) await this.#pool.finish();
      if (this.#scanned.size > 0) {
        await seals.catchUpGently(this.#reader.work, tree);
        seals.add(tree, this.#newSeals());
      }
      return tree;
    } catch (error) {
      await this.#pool?.abandon();
      throw error;
    }
  }

  /** Adds the paths that may have changed with those that were marked. */
  #widen(paths: Set<string>): void {
    const { root, survey, links } = this.#parts;
    const spellings = new Spellings(root);
    for (const path of paths) {
      if (path === "") return;
      const folder = parentPath(path);
      if (shapesRules(nameOf(path)) && survey.rulesChanged(folder)) paths.add(folder);
      // After a change of case the old name may still find the file. Only its folder's listing can tell.
      if (survey.folder(folder) && spellings.isMisspelt(path)) paths.add(folder);
    }
    if (links.isEmpty) return;
    for (const path of [...paths]) for (const name of links.namesOf(path, !!survey.folder(path))) paths.add(name);
  }

  async #visitRoot(root: Stats): Promise<void> {
    await this.#pool?.finish();
    this.#pool = undefined;
    this.#edits.clear();
    this.#scanned.clear();
    this.#revisited.add("");
    this.#parts.survey.forget("");
    this.#parts.links.clear();
    await this.#scanFolder("", root);
    await this.#drain();
  }

  async #visitMarked(paths: ReadonlySet<string>): Promise<void> {
    for (const path of [...paths].sort()) {
      const folder = parentPath(path);
      const parent = this.#parts.survey.folder(folder);
      if (parent && !this.#scanned.has(folder)) await this.#visit(parent, path);
    }
    if (this.#pool) await this.#drain();
  }

  /** Waits for the pool, and looks here at each file that it returned. */
  async #drain(): Promise<void> {
    await this.#pool?.drain();
    for (const path of this.#returned.splice(0)) {
      const folder = parentPath(path);
      if (this.#scanned.has(folder)) this.#scanned.set(folder, undefined);
      await this.#visit(this.#parts.survey.folder(folder) as Surveyed, path);
    }
  }

  /** Compares one path with the tree. True if the new tree holds the file as it was at `listed`, a settled stat. */
  async #visit(parent: Surveyed, path: string, listed?: Stats): Promise<boolean> {
    const { survey, leftAlone } = this.#parts;
    const name = nameOf(path);
    if (survey.folder(path) || parent.ignored.get(name)) this.#revisited.add(path);
    survey.forget(path);
    if (NEVER_CAPTURED.has(name) || isStagedName(name)) return false;
    await this.#reader.work.advance();
    try {
      const stats = listed ?? lstatSync(this.#file(path), IF_PRESENT);
      if (!stats) {
        this.#absent(path);
        return false;
      }
      const isFolder = stats.isDirectory();
      const verdict = parent.rules.verdict(name, isFolder, survey.isWorktree && this.#known(path) !== null);
      if (leftAlone.holds(path, verdict) || verdict === "ignored") parent.ignored.set(name, isFolder);
      else if (!isSafeName(name)) survey.skipped.set(path, "its name could pass for `..` or a version control folder");
      else if (Buffer.byteLength(path) > MAX_PATH_BYTES) survey.skipped.set(path, "its path is too long");
      else if (isFolder) await this.#scanFolder(path, stats);
      else return await this.#read(path, stats);
    } catch (error) {
      if (error instanceof ThreadLost) throw error;
      if (systemCode(error) === "ENAMETOOLONG") survey.skipped.set(path, "its path is too long");
      else if (isAbsence(error)) this.#absent(path);
      else if (isDenial(error)) survey.skipped.set(path, UNREADABLE);
      else throw readFailed(path, error);
    }
    return false;
  }

  async #read(path: string, stats: Stats): Promise<boolean> {
    const known = this.#known(path);
    const readAt = Date.now();
    if (stats.isFile()) {
      if (!this.#parts.links.note(path, stats)) this.#metNewLink = true;
      const isTelling = isSettled(stats, readAt) && !this.#written.has(path);
      const hash = isTelling ? this.#cached(path, stats, known) : undefined;
      if (hash !== undefined) {
        this.#found(path, known, entryOf(stats, hash));
        return true;
      }
      if (this.#isBulk(stats, known)) return this.#handOver(path, stats, known, readAt);
    }
    const found = await readEntry(this.#reader, this.#file(path), stats);
    if (found.kind === "absent") this.#absent(path);
    else if (found.kind === "skipped") this.#parts.survey.skipped.set(path, found.reason);
    else if (found.kind === "folder") await this.#scanFolder(path, found.stats);
    else {
      this.#found(path, known, found.entry);
      if (found.entry.type === "file" && this.#parts.stats.set(path, found.stats, found.entry.hash, readAt))
        return sameReading(stats, found.stats);
    }
    return false;
  }

  /** Whether the pool should read a file. The bytes of one in conflict are needed at once, to look for markers. */
  #isBulk({ size }: Stats, known: Child | null): boolean {
    if (size > this.#reader.maxFileSize || this.#pool?.isDrained) return false;
    if (this.#allowance <= 0) return known?.type !== "file" || !known.conflict;
    this.#allowance -= Math.min(FILE_COST + size, MAX_FILE_COST);
    return false;
  }

  /** Answers as if the pool will find the file as it was listed. If it does not, the folder's seal is withdrawn. */
  async #handOver(path: string, stats: Stats, known: Child | null, readAt: number): Promise<boolean> {
    this.#pool ??= new ReadPool(this.#reader);
    await this.#pool.read(this.#file(path), stats, (hash) => {
      if (hash === null) return void this.#returned.push(path);
      this.#found(path, known, entryOf(stats, hash));
      this.#parts.stats.set(path, stats, hash, readAt);
    });
    return isSettled(stats, readAt);
  }

  /** What a file holds, if its stat tells. */
  #cached(path: string, stats: Stats, known: Child | null): Hash | undefined {
    const cache = this.#parts.stats;
    const recorded = known?.type === "file" && known.size === stats.size ? known.hash : undefined;
    const hash = cache.lastRead(path) ?? recorded;
    if (hash === undefined || stats.size > this.#reader.maxFileSize || !cache.holds(path, stats, hash))
      return undefined;
    // Content that is about to be recorded must be in the store, whatever the cache remembers.
    return hash === recorded || this.#reader.objects.has(hash) ? hash : undefined;
  }

  /** A folder that holds only what is left out is no entry of its own, unless it was one already. */
  async #scanFolder(path: string, stats: Stats): Promise<void> {
    const { survey, watcher, seals, leftAlone } = this.#parts;
    const { work, maxFileSize } = this.#reader;
    const dir = this.#file(path);
    this.#scanned.set(path, undefined);
    watcher.watch(path, dir, stats.dev);
    const names = readdirSync(dir);
    const folder = survey.add(path, dir, names);
    if (names.length === 0 && path !== "") {
      this.#found(path, this.#known(path), EMPTY_FOLDER);
      return;
    }

    const listing = await listFiles(dir, names, work);
    if (seals.isBehind) await seals.catchUpGently(work);
    this.#writtenIn ??= new Set([...this.#written].map(parentPath));
    const unsealed = leftAlone.holdsIn(path) || this.#writtenIn.has(path) ? undefined : seals.check(path, listing);
    if (unsealed?.size !== 0) {
      const present = new Set(names);
      for (const name of unsealed ?? this.#knownNames(path))
        if (!present.has(name)) this.#absent(childPath(path, name));
    }
    const { vouched, others } = sortOut(listing, unsealed, maxFileSize);
    const unheld = new Set<string>();
    let isSealStale = !unsealed;
    for (const [name, file] of others) {
      if (await this.#visit(folder, childPath(path, name), file)) isSealStale ||= unsealed?.has(name) === true;
      else unheld.add(name);
    }
    if (isSealStale)
      this.#scanned.set(
        path,
        sealOf(path, listing, (name) => !unheld.has(name)),
      );
    folder.unjudged = vouched.join("/");
    if (work.progress) work.progress.done += vouched.length;
  }

  /** The names that the tree has in what is now a folder. A file that stood there is removed. */
  #knownNames(path: string): Iterable<string> {
    const known = this.#known(path);
    if (known?.type === "file" || known?.type === "symlink") this.#replace(path, known, null);
    return known?.type === "tree" ? this.#parts.trees.children(known.hash).keys() : [];
  }

  #known(path: string): Child | null {
    if (path === "") return { type: "tree", hash: this.#base, count: 0, conflicts: 0 };
    return this.#parts.trees.find(this.#base, path);
  }

  #found(path: string, known: Child | null, entry: Entry): void {
    if (known?.type === "tree" || !sameContent(known, entry)) this.#replace(path, known, entry);
  }

  *#newSeals(): Generator<[string, Seal]> {
    for (const [path, seal] of this.#scanned) if (seal !== undefined) yield [path, seal];
  }

  #absent(path: string): void {
    const known = this.#known(path);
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
    } else if (known?.type === "file" && after?.type !== "file") this.#parts.stats.delete(path);
    this.#edits.set(path, known?.type === "tree" ? after : afterEdit(this.#reader.objects, known, after));
    this.differing.add(path);
    if (after === null) this.#removed.push(path);
  }

  /** Folders that have become empty without an event of their own. */
  #emptied(tree: Hash, marks: ReadonlySet<string>): Edit[] {
    const { survey, trees } = this.#parts;
    const parents = new Set<string>();
    for (const path of marks) if (!this.#edits.get(path)) parents.add(parentPath(path));
    for (const path of this.#removed) parents.add(parentPath(path));
    const emptied: Edit[] = [];
    for (const path of parents) {
      if (path === "" || !survey.folder(path) || trees.find(tree, path) || this.#list(path)?.length !== 0) continue;
      emptied.push({ path, after: EMPTY_FOLDER });
      this.differing.add(path);
    }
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

/** Parts the files that a matching seal settles from the names that need a visit. */
function sortOut(
  { names, files }: Listing,
  unsealed: ReadonlySet<string> | undefined,
  maxFileSize: number,
): { vouched: string[]; others: Map<string, Stats | undefined> } {
  const [vouched, others] = [[] as string[], new Map<string, Stats | undefined>()];
  for (let index = 0; index < names.length; index++) {
    const name = names[index] as string;
    const file = files[index];
    const isSealed = unsealed !== undefined && (unsealed.size === 0 || !unsealed.has(name));
    if (isSealed && file?.nlink === 1 && file.size <= maxFileSize) vouched.push(name);
    else others.set(name, file);
  }
  return { vouched, others };
}

function entryOf(stats: Stats, hash: Hash): Entry {
  return { type: "file", hash, size: stats.size, mode: modeOf(stats) };
}

function isGarbled(name: Buffer, shown: string): boolean {
  return !isUtf8(name) && name.toString() === shown;
}
