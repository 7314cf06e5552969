import { randomBytes } from "node:crypto";
import { sep } from "node:path";
import { type Change, compareText, type GitState, type Hash, nameOf, parentPath, systemCode } from "@respool/model";
import { type FolderRow, type Store, storedJson, Work } from "@respool/store";
import { audit } from "./capture/audit.ts";
import type { Barrier } from "./capture/barrier.ts";
import { HardLinks } from "./capture/hard-links.ts";
import { Noise } from "./capture/noise.ts";
import type { Reader } from "./capture/read-entry.ts";
import { ThreadLost } from "./capture/read-threads.ts";
import { ruleFor, shapesRules } from "./capture/rules.ts";
import { Scan, type ScanParts } from "./capture/scan.ts";
import { Seals, sealTree } from "./capture/seals.ts";
import { isSettled, StatCache } from "./capture/stat-cache.ts";
import { Survey } from "./capture/survey.ts";
import { Watcher } from "./capture/watcher.ts";
import { lstatOrNull, nothingMoved, readFailed, rollBackFailed } from "./disk.ts";
import { KnownRoots } from "./known-roots.ts";
import { LeftAlone } from "./left-alone.ts";
import { type Plan, planMove, type Skipped } from "./move/plan.ts";
import { rollBack } from "./move/roll-back.ts";
import { isStagedName, unstage } from "./move/stage.ts";
import { FileChanged, type Intent } from "./move/step.ts";
import { writeSteps } from "./move/write.ts";
import { isStranger, replaced } from "./root.ts";
import type { Written } from "./worktree/fill.ts";
import { type Inventory, takeInventory } from "./worktree/inventory.ts";

/** A scan that learnt about more files and folders than this saves it at once; less waits for an idle moment. */
const SAVE_STATS_AFTER = 2000;
/** Reading this much takes about as long as starting a thread. */
const BULK_AFTER = 4 * 1024 * 1024;
/** How many times a capture that finds removals looks, while the folder goes on changing. */
const LOOKS = 3;

export interface FolderOptions {
  barrier: Barrier;
  maxFileSize: number;
  /** How many bytes a capture reads by itself before it starts threads. */
  bulkAfter?: number;
}

/** A folder on disk, and the tree that was last read from it or written to it. One caller at a time. */
export class Folder {
  readonly id: string;
  readonly dir: string;
  readonly roots: KnownRoots;
  readonly #store: Store;
  readonly #maxFileSize: number;
  readonly #parts: ScanParts;
  readonly #noise = new Noise();
  #row: FolderRow;
  #bulkAfter: number;
  /** Paths that were found to differ, and are looked at again until a capture records them. */
  #uncaptured = new Set<string>();
  /** False while the store is known to hold no intent for this folder. */
  #mayBeMoving = true;
  /** Why the last moves left paths unwritten. */
  readonly #unwritten = new Map<string, string>();

  constructor(store: Store, row: FolderRow, { barrier, maxFileSize, bulkAfter = BULK_AFTER }: FolderOptions) {
    this.id = row.id;
    this.dir = row.dir;
    this.#store = store;
    this.#row = row;
    this.roots = new KnownRoots(store, row.id, row.dir);
    this.#maxFileSize = maxFileSize;
    this.#bulkAfter = bulkAfter;
    const watcher = new Watcher(barrier);
    const survey = new Survey(row.dir, watcher);
    survey.isWorktree = store.worktrees.in(row.id) !== undefined;
    const seals = new Seals(store, this);
    this.#parts = {
      root: row.dir,
      trees: store.trees,
      watcher,
      survey,
      seals,
      stats: new StatCache(store, row.id, seals),
      leftAlone: new LeftAlone(store, row.id),
      links: new HardLinks(),
    };
  }

  get tree(): Hash {
    return this.#row.tree;
  }

  /** How many times `tree` has changed. */
  get captured(): number {
    return this.#row.captured;
  }

  /** Why every capture scans the whole folder, if it does. */
  get scanReason(): string | undefined {
    return this.#parts.watcher.problem;
  }

  /** Calls `listener` whenever something changes that may be captured. It is silent while `scanReason` is set. */
  set onChange(listener: (() => void) | undefined) {
    const { watcher, survey } = this.#parts;
    // Something skipped may have become readable, or have got out of the way of a peer's file.
    const isSilent = (path: string): boolean => {
      const leftOut = survey.leftOut(path);
      return isStagedName(nameOf(path)) || (leftOut !== undefined && leftOut.reason === undefined);
    };
    watcher.onChange = listener && ((path) => (path === undefined || !isSilent(path)) && listener());
  }

  /** Finds the tree that is on disk now, and stores its content. Nothing is recorded until `advance`. */
  async observe(work: Work, scan = false): Promise<Hash> {
    const { watcher } = this.#parts;
    if (this.#mayBeMoving) await this.recover();
    try {
      if (scan) watcher.retry();
      let marks = await watcher.take();
      for (let look = 1; ; look++) {
        const { tree, hasRemovals } = await this.#look(work, marks, scan && look === 1);
        // What seems removed may have been renamed to a place that was already looked at, or be about to come back.
        if (!hasRemovals || look === LOOKS || watcher.problem) return this.#unlessStranger(tree);
        marks = await watcher.take();
        if (marks?.size === 0) return this.#unlessStranger(tree);
      }
    } catch (error) {
      watcher.distrust();
      if (!(error instanceof ThreadLost)) throw readFailed(this.dir, error);
      process.emitWarning(`A thread that read ${this.dir} was lost, so its captures go without: ${error.message}`);
      this.#bulkAfter = Number.POSITIVE_INFINITY;
      return await this.observe(work);
    } finally {
      watcher.sweep();
    }
  }

  /** Records that the disk holds `tree`, as `observe` found or a move made it. Call in a transaction. */
  advance(tree: Hash): void {
    const before = this.#row;
    this.roots.acceptSeen();
    this.#parts.leftAlone.save();
    this.#store.database.afterCommit(() => {
      this.#noise.captured(this.#uncaptured);
      this.#uncaptured = new Set();
      this.#parts.stats.captured();
    });
    if (tree === before.tree && before.captured > 0) return;
    this.#row = { ...before, tree, captured: before.captured + 1 };
    this.#store.folders.put(this.#row);
    this.#store.database.onRollback(() => (this.#row = before));
  }

  /**
   * Makes this new folder a worktree that holds `tree`. Nobody could edit the `written` files before `hiddenUntil`, so
   * each counts as read then. Call in a transaction.
   */
  adopt(tree: Hash, written: readonly Written[], hiddenUntil: number): void {
    const { survey, stats, seals, trees } = this.#parts;
    survey.isWorktree = true;
    this.#store.database.onRollback(() => stats.forget());
    this.roots.accept();
    this.advance(tree);
    const settled = written.filter((file) => isSettled(file.stats, hiddenUntil));
    for (const file of settled) stats.note(file.path, file.stats, file.hash);
    seals.add(tree, sealTree(trees, tree, new Map(settled.map((file) => [file.path, file.stats]))));
    stats.save();
  }

  /** Whether the file at `path` is known, by its stat, to hold this content now. It may run beside other calls. */
  holds(path: string, hash: Hash): boolean {
    try {
      const stats = lstatOrNull(this.dir + sep + path);
      return stats !== null && this.#parts.stats.holds(path, stats, hash);
    } catch {
      return false;
    }
  }

  /** Sorts all that is on disk by whether `tree` holds it. Call after a capture that scanned. */
  inventory(work: Work, copies: Readonly<Record<string, Hash>>): Promise<Inventory> {
    return takeInventory(this.#parts, this.#reader(work), this.tree, copies);
  }

  /** Checks that `changes` can be made to the disk, which `observe` has just found to hold `present`. */
  plan(work: Work, present: Hash, changes: readonly Change[], lenient = false): Promise<Plan> {
    return planMove(this.#parts, this.#reader(work), present, changes, lenient).catch((error: unknown) =>
      this.#rethrow(error),
    );
  }

  /**
   * Carries out a plan as a transaction. `begin` commits with the intent, before the disk is touched. `end` commits as
   * the intent is cleared, once the files are durable. If anything fails the disk is put back, and `end` has no effect.
   */
  async move<T>(work: Work, plan: Plan, begin: () => void, end: () => T): Promise<T> {
    const [store, { survey, leftAlone }] = [this.#store, this.#parts];
    const finish = (held: string[]): T => {
      for (const { path } of plan.spared) leftAlone.add(path, false);
      for (const { path } of plan.steps) this.#unwritten.delete(path);
      for (const { path, reason } of plan.unwritten) this.#unwritten.set(path, reason);
      for (const path of held) leftAlone.add(path, true);
      return end();
    };
    if (plan.steps.length === 0) {
      return store.transaction(() => {
        begin();
        return finish([]);
      });
    }

    this.roots.requireSeen();
    const steps = plan.steps.map(({ path, before, after }) => ({ path, before, after }));
    const intent: Intent = { id: randomBytes(8).toString("hex"), steps };
    this.#mayBeMoving = true;
    store.transaction(() => {
      this.roots.acceptSeen();
      begin();
      store.folders.setIntent(this.id, JSON.stringify(intent));
    });
    try {
      await writeSteps({ root: this.dir, objects: store.objects, work }, intent.id, plan.steps);
      this.roots.requireSeen();
      const ruled = steps.filter(({ path }) => shapesRules(nameOf(path))).map(({ path }) => parentPath(path));
      const held = [...new Set(ruled)].flatMap((folder) => [...survey.exposed(folder)]);
      return store.transaction(() => {
        store.folders.setIntent(this.id, null);
        return finish(held);
      });
    } catch (error) {
      await this.#rollBack(intent);
      try {
        store.transaction(() => store.folders.setIntent(this.id, null));
      } catch {
        // The next call finds nothing left to take back, and clears the intent.
      }
      return this.#rethrow(error);
    }
  }

  /** Rolls back a move that an error or a crash left unfinished. If it cannot, the intent stays for the next call. */
  async recover(): Promise<void> {
    const intent = this.#store.folders.intent(this.id);
    this.#mayBeMoving = intent !== undefined;
    if (intent === undefined) return;
    await this.#rollBack(storedJson<Intent>(intent, "an unfinished move"));
    this.#store.transaction(() => this.#store.folders.setIntent(this.id, null));
  }

  /** Where git stands, as of now, in the repository that the last scan found around the folder. */
  git(): GitState | null {
    return this.#parts.survey.repository?.state() ?? null;
  }

  /** What is not captured, and the paths in `differing`, where the session holds something that is not on disk. */
  skipped(differing: readonly string[] = []): Skipped[] {
    const held = this.#parts.leftAlone.held().map((path) => ({
      path,
      reason: this.#store.objects.absences.hasPurgedPath(path)
        ? "left alone since it was purged"
        : "still ignored, though a rewind took its rule away",
      hint: `To capture it, add the line \`!${ruleFor(path)}\` to .respoolignore.`,
    }));
    const skipped = [...this.#parts.survey.skipped].map(([path, reason]) => ({ path, reason }));
    const unwritten = differing.map((path) => ({
      path,
      reason: this.#unwritten.get(path) ?? "not written: something is in the way",
    }));
    const byPath = new Map([...skipped, ...held, ...unwritten].map((entry) => [entry.path, entry]));
    return [...byPath.values()].sort((a, b) => compareText(a.path, b.path));
  }

  noisy(): { path: string; rule: string }[] {
    return this.#noise.paths().map((path) => ({ path, rule: ruleFor(path) }));
  }

  /** Upkeep for an idle moment. Unlike the other methods, it may run beside them. */
  async tidy(work: Work): Promise<void> {
    const { stats, seals } = this.#parts;
    await stats.saveGently(work);
    if (this.scanReason === undefined) await audit(this.#parts, this, work);
    await seals.catchUpGently(work);
    stats.save();
  }

  /** Leaves a file alone as if it were ignored, until it is deleted or a rule includes it. Call in a transaction. */
  leaveAlone(path: string): void {
    this.#parts.leftAlone.add(path, true);
    this.#parts.watcher.distrust();
  }

  /** Whether a `!` rule includes a file, as of the last capture. It is then never left alone. */
  includes(path: string): boolean {
    return this.#parts.survey.folder(parentPath(path))?.rules.verdict(nameOf(path), false) === "included";
  }

  /** Makes the next capture read every file. */
  forgetStats(): void {
    this.#parts.stats.forget();
    this.#parts.watcher.distrust();
  }

  close(): void {
    this.#parts.watcher.close();
    try {
      if (this.captured === 0) return;
      this.#parts.seals.catchUp();
      this.#parts.stats.save();
    } catch {
      // Only a cache: the next start reads those files again.
    }
  }

  /** One pass over the marked paths, or over everything. */
  async #look(
    work: Work,
    marks: Set<string> | undefined,
    scan: boolean,
  ): Promise<{ tree: Hash; hasRemovals?: boolean }> {
    const { survey, stats } = this.#parts;
    const { root, isSame } = this.roots.look();
    const isTrusted = marks && !scan && isSame;
    const paths = new Set(isTrusted ? marks : [""]);
    if (isTrusted) {
      for (const path of this.#uncaptured) paths.add(path);
      for (const path of survey.staleByGit()) paths.add(path);
    }
    if (paths.size === 0) return { tree: this.tree };
    work.begin("Capturing files");
    const pass = new Scan(this.#parts, this.#reader(work), this.tree, this.#bulkAfter, marks);
    const unsaved = stats.unsaved;
    const tree = await pass.run(paths, root);
    // Once the folder has been moved away, all that was still to be read seems deleted.
    if (tree !== this.tree) this.roots.requireSeen();
    this.#uncaptured = pass.differing;
    if (stats.unsaved - unsaved > SAVE_STATS_AFTER) await stats.saveGently(work);
    return { tree, hasRemovals: pass.hasRemovals };
  }

  /** A folder that has taken this one's place is judged by its files. For a shared one, by their content too. */
  #unlessStranger(tree: Hash): Hash {
    if (this.roots.isSeenFamiliar()) return tree;
    if (!isStranger(this.#store.trees, this.tree, tree, this.#store.shares.in(this.id) !== undefined)) return tree;
    // The scan has let go of held paths that only the other folder lacks.
    this.#parts.leftAlone = new LeftAlone(this.#store, this.id);
    throw replaced(this.dir, "and most of its files are others");
  }

  async #rollBack(intent: Intent): Promise<void> {
    try {
      if (!this.roots.isFamiliar()) {
        // Staged names are this move's alone, in whichever folder they are.
        unstage(this.dir, intent);
        throw replaced(this.dir, "in which a move has yet to be taken back");
      }
      const attempt = async (): Promise<void> => {
        // While the move's last commit might show after a restart, its files must stay.
        this.#store.database.settle();
        await rollBack(this.dir, this.#reader(new Work()), intent);
      };
      await attempt().catch(() => this.#store.withRoom(attempt));
    } catch (error) {
      // These name their own way on.
      throw ["FOLDER_MISSING", "FOLDER_REPLACED"].includes(systemCode(error) ?? "") ? error : rollBackFailed(error);
    }
  }

  #reader(work: Work): Reader {
    return { objects: this.#store.objects, maxFileSize: this.#maxFileSize, work };
  }

  /** A change that no event told of is marked, so that the next capture reads it. */
  #rethrow(error: unknown): never {
    if (error instanceof FileChanged) {
      this.#parts.stats.delete(error.path);
      this.#parts.seals.drop(parentPath(error.path));
      this.#parts.watcher.distrust();
    }
    throw nothingMoved(error);
  }
}
