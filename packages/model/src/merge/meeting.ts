import { LRUCache } from "lru-cache";
import { type Entry, sameEntry } from "../files/entry.ts";
import { Divergence, mergeBases } from "../log/divergence.ts";
import { comparePoints, idsOf } from "../log/graph.ts";
import type { History, Point } from "../log/history.ts";
import type { OpId } from "../log/op.ts";
import type { Hash } from "../objects.ts";
import { isBesidePath } from "./besides.ts";
import { type ConcurrentRewinds, concurrentRewinds } from "./concurrent-rewinds.ts";
import { hasDeletion, withDeletion } from "./conflict.ts";
import { mergeEntries } from "./merge-entries.ts";
import { mergeTrees } from "./merge-trees.ts";
import { placeEntries } from "./place.ts";
import { followRenames, type Merging } from "./renames.ts";
import { contentAt, withoutConflict } from "./versions.ts";

/**
 * How many times a base may itself be a merge of several ops. Past that, the newest of them stands in for the merge.
 * What it lacks is in both sides of the level above, where identical edits land once. Recording a conflict there
 * instead gives live agents conflicts on lines that only one of them ever touched.
 */
const MAX_DEPTH = 5;

/** Recent meetings of each history. Live peers ask for the same bases again and again. */
let recent = new WeakMap<History, LRUCache<string, Meeting>>();

/** For gc: meetings remember merged content that nothing else may name. */
export function forgetMeetings(): void {
  recent = new WeakMap();
}

/** Concurrent heads, and what each path holds when they meet. Paths are merged one at a time, and only when asked for. */
export class Meeting {
  readonly divergence: Divergence;
  readonly #history: History;
  readonly #bases = new Map<string, OpId[]>();
  /** Keyed by depth too, so that a result never depends on what happened to be cached. */
  readonly #merged = new Map<string, Entry | null>();
  readonly #renames = new Map<number, Map<string, Entry | null>>();
  readonly #trees = new Map<number, Hash>();
  #rewinds: ConcurrentRewinds | undefined;
  #contested: string[] | undefined;

  private constructor(history: History, heads: readonly OpId[]) {
    this.#history = history;
    this.divergence = Divergence.of(history, heads);
  }

  /** `heads` must be sorted. */
  static of(history: History, heads: readonly OpId[]): Meeting {
    const cache =
      recent.get(history) ??
      new LRUCache({ maxSize: 50_000, sizeCalculation: (meeting: Meeting) => 20 + meeting.divergence.ops.length });
    recent.set(history, cache);
    let meeting = cache.get(heads.join());
    if (!meeting) {
      meeting = new Meeting(history, heads);
      cache.set(heads.join(), meeting);
    }
    return meeting;
  }

  /** The paths that several sides changed, to different ends. */
  get contested(): string[] {
    this.#contested ??= this.divergence.paths().filter((path) => this.divergence.agreed(path) === undefined);
    return this.#contested;
  }

  get rewinds(): ConcurrentRewinds {
    this.#rewinds ??= concurrentRewinds(this.#history, this.divergence);
    return this.#rewinds;
  }

  /** The merged tree. */
  tree(depth = 0): Hash {
    const known = this.#trees.get(depth);
    // Asking the store for it also tells the store that it is in use again.
    const tree = known !== undefined && this.#history.trees.objects.has(known) ? known : this.#mergeAll(depth);
    this.#trees.set(depth, tree);
    return tree;
  }

  /** A path as a join of these heads would have it, which serves as a base. It merges no other path unless it must. */
  entry(path: string, depth: number): Entry | null {
    const needsAll = isBesidePath(path) || this.rewinds.overruled.length > 0;
    return needsAll ? this.#history.trees.entry(this.tree(depth), path) : this.#unplaced(path, depth);
  }

  #mergeAll(depth: number): Hash {
    const history = this.#history;
    const { sides } = this.divergence;
    const [loser] = this.rewinds.overruled;
    if (loser) {
      // The other sides decide where the files stand, and the work done since the overruled rewind is merged onto that.
      const treeOf = (heads: OpId[], at: number): Hash =>
        this.#at(
          heads,
          at,
          ({ tree }) => tree,
          (all) => all.tree(at),
        );
      const [ours, theirs] = [idsOf(sides.filter((side) => !loser.sides.includes(side))), idsOf(loser.sides)];
      const bases = mergeBases(history, [...ours, loser.point.id], theirs);
      return mergeTrees(history.trees, treeOf(bases, depth + 1), treeOf(ours, depth), treeOf(theirs, depth));
    }
    const entries = new Map(this.divergence.paths().map((path) => [path, this.#unplaced(path, depth)]));
    const contested = [...this.contested, ...this.#renamed(depth).keys()];
    return placeEntries(
      history.trees,
      sides.map(({ tree }) => tree),
      entries,
      contested,
    );
  }

  #unplaced(path: string, depth: number): Entry | null {
    const renames = this.#renamed(depth);
    return renames.has(path) ? (renames.get(path) ?? null) : this.#mergePath(path, depth);
  }

  /** The entries that change because an edit followed a rename. */
  #renamed(depth: number): Map<string, Entry | null> {
    let renames = this.#renames.get(depth);
    if (!renames) {
      const { trees } = this.#history;
      const { sides, changes } = this.divergence;
      // A rename deletes a path, so where no side did, no other path needs merging to rule one out.
      const contested = changes.some(({ after }) => after === null) ? this.contested : [];
      const merged = (path: string): Entry | null => this.#mergePath(path, depth);
      const writers = (path: string): Hash[] => this.divergence.writersOf(path).map(({ tree }) => tree);
      const kept: Merging["kept"] = (path, target) => {
        const { editors } = this.#roles(path, depth);
        const renamers = this.#roles(target, depth).editors.filter(({ tree }) => !contentAt(trees.entry(tree, path)));
        if (editors.length === 0 || renamers.length === 0) return { entry: null, base: null };
        return { entry: this.#fold(editors, path, depth), base: this.#base(editors, renamers, path, depth) };
      };
      renames = followRenames({
        trees,
        sides: sides.map(({ tree }) => tree),
        changes,
        contested,
        writers,
        merged,
        kept,
      });
      this.#renames.set(depth, renames);
    }
    return renames;
  }

  #mergePath(path: string, depth: number): Entry | null {
    const known = this.#merged.get(`${depth} ${path}`);
    if (known !== undefined) return known;
    const { trees } = this.#history;
    const { editors, deleters, superseded } = this.#roles(path, depth);
    let merged = this.#fold(editors.length > 0 ? editors : deleters, path, depth);
    // Each deletion meets the edits by itself. An edit beats it, so what it had seen is no base for any other side.
    for (const side of editors.length > 0 ? [...deleters, ...superseded] : []) {
      const [base, theirs] = [this.#base(editors, [side], path, depth), trees.entry(side.tree, path)];
      const [was, kept] = [contentAt(base), contentAt(merged)];
      if (deleters.includes(side)) merged = mergeEntries(trees.objects, base, merged, theirs);
      else if (was && kept && !hasDeletion(kept) && !sameEntry(base, theirs))
        merged = withDeletion(kept, withoutConflict(was));
    }
    this.#merged.set(`${depth} ${path}`, merged);
    return merged;
  }

  /**
   * The sides that have a say in a path. One is superseded if a deleter had seen its very version: it is left out, so
   * that its deletion cannot take with it the identical work of another side.
   */
  #roles(path: string, depth: number): Record<"editors" | "deleters" | "superseded", Point[]> {
    const entryOf = ({ tree }: Point): Entry | null => this.#history.trees.entry(tree, path);
    const sides = this.divergence.sidesOf(path);
    const deleters = sides.filter((side) => !contentAt(entryOf(side)));
    const keepers = sides.filter((side) => !deleters.includes(side));
    const superseded = keepers.filter((keeper) =>
      deleters.some((side) => sameEntry(this.#base([keeper], [side], path, depth), entryOf(keeper))),
    );
    return { editors: keepers.filter((keeper) => !superseded.includes(keeper)), deleters, superseded };
  }

  /** Takes in one side after another, each against what it has in common with those before it. */
  #fold(sides: Point[], path: string, depth: number): Entry | null {
    const { trees } = this.#history;
    let merged: Entry | null = null;
    for (const [index, side] of sides.entries()) {
      const theirs = trees.entry(side.tree, path);
      if (index === 0 || sameEntry(merged, theirs)) merged = theirs;
      else merged = mergeEntries(trees.objects, this.#base(sides.slice(0, index), [side], path, depth), merged, theirs);
    }
    return merged;
  }

  #base(ours: Point[], theirs: Point[], path: string, depth: number): Entry | null {
    const history = this.#history;
    const key = `${idsOf(ours)} ${idsOf(theirs)}`;
    const bases = this.#bases.get(key) ?? mergeBases(history, idsOf(ours), idsOf(theirs));
    this.#bases.set(key, bases);
    const alone = ({ tree }: Point): Entry | null => history.trees.entry(tree, path);
    return this.#at(bases, depth + 1, alone, (all) => all.entry(path, depth + 1));
  }

  #at<T>(heads: OpId[], depth: number, alone: (head: Point) => T, together: (meeting: Meeting) => T): T {
    if (heads.length > 1 && depth <= MAX_DEPTH) return together(Meeting.of(this.#history, heads));
    const points = heads.map((id) => this.#history.point(id));
    return alone(points.sort(comparePoints).at(-1) as Point);
  }
}
