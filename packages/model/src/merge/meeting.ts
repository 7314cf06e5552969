import { LRUCache } from "lru-cache";
import { type Entry, sameEntry } from "../files/entry.ts";
import { Divergence, mergeBases } from "../log/divergence.ts";
import { comparePoints } from "../log/graph.ts";
import type { History, Point } from "../log/history.ts";
import type { OpId } from "../log/op.ts";
import { mergeEntries } from "./merge-entries.ts";
import { followRenames } from "./renames.ts";

/**
 * How many times a base may itself be a merge of several ops. Past that, the newest of them stands in for the merge:
 * what it lacks is in both sides of the level above, where identical edits land once.
 */
const MAX_DEPTH = 5;

/** Recent meetings of each history. Live peers ask for the same bases again and again. */
const recent = new WeakMap<History, LRUCache<string, Meeting>>();

/** Concurrent heads, and what each path holds when they meet. Paths are merged one at a time, and only when asked for. */
export class Meeting {
  readonly divergence: Divergence;
  readonly #history: History;
  readonly #bases = new Map<string, OpId[]>();
  /** Keyed by depth too, so that a result never depends on what happened to be cached. */
  readonly #merged = new Map<string, Entry | null>();
  readonly #renames = new Map<number, Map<string, Entry | null>>();
  #contested: string[] | undefined;

  private constructor(history: History, heads: readonly OpId[]) {
    this.#history = history;
    this.divergence = new Divergence(history, heads);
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

  entry(path: string, depth = 0): Entry | null {
    const renames = this.renames(depth);
    return renames.has(path) ? (renames.get(path) ?? null) : this.#mergePath(path, depth);
  }

  /** The entries that change because an edit followed a rename. */
  renames(depth = 0): Map<string, Entry | null> {
    let renames = this.#renames.get(depth);
    if (!renames) {
      const { trees } = this.#history;
      const { sides, changes } = this.divergence;
      // A rename deletes a path, so where no side did, no other path needs merging to rule one out.
      const contested = changes.some(({ after }) => after === null) ? this.contested : [];
      const merged = (path: string): Entry | null => this.#mergePath(path, depth);
      renames = followRenames({ trees, sides: sides.map(({ tree }) => tree), changes, contested, merged });
      this.#renames.set(depth, renames);
    }
    return renames;
  }

  /** Folds in one side after another, each against what it has in common with those before it. */
  #mergePath(path: string, depth: number): Entry | null {
    const known = this.#merged.get(`${depth} ${path}`);
    if (known !== undefined) return known;
    const { trees } = this.#history;
    const sides = this.divergence.sidesOf(path);
    let merged: Entry | null = null;
    for (const [index, side] of sides.entries()) {
      const theirs = trees.entry(side.tree, path);
      if (index === 0 || sameEntry(merged, theirs)) merged = theirs;
      else merged = mergeEntries(trees.objects, this.#base(sides.slice(0, index), side, path, depth), merged, theirs);
    }
    this.#merged.set(`${depth} ${path}`, merged);
    return merged;
  }

  #base(ours: Point[], theirs: Point, path: string, depth: number): Entry | null {
    const history = this.#history;
    const key = [...ours, theirs].map(({ id }) => id).join();
    const bases =
      this.#bases.get(key) ??
      mergeBases(
        history,
        ours.map(({ id }) => id),
        [theirs.id],
      );
    this.#bases.set(key, bases);
    if (bases.length > 1 && depth < MAX_DEPTH) return Meeting.of(history, bases).entry(path, depth + 1);
    const newest = bases
      .map((id) => history.point(id))
      .sort(comparePoints)
      .at(-1);
    return newest ? history.trees.entry(newest.tree, path) : null;
  }
}
