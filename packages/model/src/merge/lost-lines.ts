import { diffTrees } from "../files/diff-trees.ts";
import { type Change, type Entry, sameEntry } from "../files/entry.ts";
import { type Diverged, type Divergence, divergedOps, effectAt } from "../log/divergence.ts";
import { idsOf, isAncestor } from "../log/graph.ts";
import type { History, Point } from "../log/history.ts";
import type { OpId } from "../log/op.ts";
import type { Hash } from "../objects.ts";
import { LineCounts } from "./line-counts.ts";

/** A change that wrote `lines`, which a merge dropped although every removal of them was taken back. */
export interface Loss {
  point: Point;
  change: Change;
  lines: Set<string>;
}

/** The ops that wrote one line, and those that removed it. */
interface Fate {
  writers: Point[];
  removers: Point[];
}

const RESTORING: readonly Point["kind"][] = ["session.rewound", "session.reverted", "session.undone", "session.redone"];

/**
 * A three-way merge sees states, so a line that was removed and restored looks untouched, and can give way to the very
 * removal that was taken back. This reads the ops instead. A line is known by its text, so it needs no renames.
 */
export function lostLines(history: History, divergence: Divergence, merged: Hash): Loss[] {
  const { ops, changes } = divergence;
  const mayLose =
    ops.some(({ point }) => RESTORING.includes(point.kind)) || changes.some(({ after }) => after === null);
  if (!mayLose) return [];
  const audit = new Audit(history, divergence, merged);
  return [...audit.losses(), ...audit.strays()];
}

class Audit {
  readonly #history: History;
  readonly #divergence: Divergence;
  readonly #merged: Hash;
  readonly #counts: LineCounts;
  readonly #ancestry = new Map<string, boolean>();

  constructor(history: History, divergence: Divergence, merged: Hash) {
    this.#history = history;
    this.#divergence = divergence;
    this.#merged = merged;
    this.#counts = new LineCounts(history.trees.objects);
  }

  /** Each step reads more than the one before, and runs only if some line is still unexplained. */
  losses(): Loss[] {
    const suspects = this.#suspects();
    if (suspects.size === 0) return [];
    const { trees } = this.#history;
    const { sides } = this.#divergence;
    const placed = diffTrees(trees, (sides[0] as Point).tree, this.#merged).map(({ path }) => path);
    const paths = [...new Set([...this.#divergence.paths(), ...placed])];
    for (const line of this.#heldAt(this.#merged, paths, suspects)) suspects.delete(line);
    if (suspects.size === 0) return [];

    // A removal that all sides have seen still stands if no writer had seen it.
    const writers = new Set([...suspects.values()].map(({ point }) => point.id));
    const ops = divergedOps(this.#history, [...idsOf(sides), ...writers]).map(({ point }) => point);
    const fates = this.#fates(ops, suspects.keys());
    for (const [line, fate] of fates) if (!this.#stands(fate)) fates.delete(line);
    for (const point of ops) this.#noteRewind(point, fates, paths);
    const losses = new Set<Loss>();
    for (const [line, loss] of suspects) {
      const fate = fates.get(line);
      if (!fate || !this.#stands(fate)) continue;
      loss.lines.add(line);
      losses.add(loss);
    }
    return [...losses];
  }

  /**
   * Lines that every side holds and no op has touched, which the merge lacks. Earlier joins may have put a renamed
   * file under different names, so that each side seems to have removed the other's.
   */
  strays(): Loss[] {
    const { ops, sides } = this.#divergence;
    const [first, ...others] = sides as [Point, ...Point[]];
    const placedSome = ({ point }: Diverged): boolean =>
      point.kind === "branch.joined" && effectAt(this.#history, point).changes.length > 0;
    if (!ops.some(placedSome)) return [];
    const changes = diffTrees(this.#history.trees, this.#merged, first.tree);
    const paths = [...new Set([...this.#divergence.paths(), ...changes.map(({ path }) => path)])];
    let missing = new Map([...this.#counts.gains(changes)].filter(([, gain]) => gain > 0));
    const narrow = (tree: Hash, mustHold: boolean): void => {
      const held = missing.size > 0 ? this.#heldAt(tree, paths, missing) : undefined;
      missing = new Map([...missing].filter(([line]) => held?.has(line) === mustHold));
    };
    for (const { tree } of others) narrow(tree, true);
    narrow(this.#merged, false);
    if (missing.size === 0) return [];

    const fates = this.#fates(
      ops.map(({ point }) => point),
      missing.keys(),
    );
    const untouched = [...fates].flatMap(([line, { writers, removers }]) =>
      writers.length + removers.length === 0 ? [line] : [],
    );
    return changes.flatMap((change) => {
      const lines = new Set(untouched.filter((line) => this.#counts.of(change.after).has(line)));
      return lines.size > 0 ? [{ point: first, change, lines }] : [];
    });
  }

  /** Lines written to a path that had to be merged, which it lacks, though no edit of that file removed them for good. */
  #suspects(): Map<string, Loss> {
    const paths = new Set(this.#divergence.paths().filter((path) => !this.#isOneSided(path)));
    const suspects = new Map<string, Loss>();
    const fates = new Map<string, Fate>();
    for (const { point } of paths.size > 0 ? this.#divergence.ops : []) {
      for (const change of this.#changesBy(point).filter(({ path }) => paths.has(path))) {
        const kept = this.#counts.of(this.#entry(this.#merged, change.path));
        const loss = { point, change, lines: new Set<string>() };
        for (const [line, gain] of this.#counts.gains([change])) {
          if (kept.has(line)) continue;
          const fate = fates.get(line) ?? { writers: [], removers: [] };
          fates.set(line, fate);
          if (gain > 0) suspects.set(line, loss);
          if (gain > 0) fate.writers.push(point);
          // A deletion or a rewind may have moved the line to another path.
          else if (change.after !== null && !RESTORING.includes(point.kind)) fate.removers.push(point);
        }
      }
    }
    return new Map([...suspects].filter(([line]) => this.#stands(fates.get(line) as Fate)));
  }

  /** One side had seen every write to the path, and the merge took its entry. */
  #isOneSided(path: string): boolean {
    const [side, ...others] = this.#divergence.sidesOf(path) as [Point, ...Point[]];
    return others.length === 0 && sameEntry(this.#entry(side.tree, path), this.#entry(this.#merged, path));
  }

  /** What `ops` did to each of `lines`, in any file. A line that an op only moved is neither written nor removed. */
  #fates(ops: Point[], lines: Iterable<string>): Map<string, Fate> {
    const fates = new Map([...lines].map((line): [string, Fate] => [line, { writers: [], removers: [] }]));
    for (const point of ops) {
      for (const [line, gain] of this.#counts.gains(this.#changesBy(point)))
        fates.get(line)?.[gain > 0 ? "writers" : "removers"].push(point);
    }
    return fates;
  }

  /** A rewind removes all that its author had seen and its target lacks, even what was gone already. */
  #noteRewind(point: Point, fates: Map<string, Fate>, paths: string[]): void {
    const target = this.#targetOf(point);
    if (fates.size === 0 || !target) return;
    const held = this.#heldAt(point.tree, paths, fates);
    const wasSeen = (writer: Point): boolean => this.#saw(point, this.#targetOf(writer) ?? writer.id);
    // Of two concurrent rewinds, the one that goes further back has its way.
    const goesFurther = (writer: Point): boolean => {
      const further = this.#targetOf(writer);
      return further !== undefined && !this.#saw(point, writer.id) && this.#saw(this.#history.point(target), further);
    };
    for (const [line, { writers, removers }] of fates)
      if (!held.has(line) && writers.some(wasSeen) && !writers.some(goesFurther)) removers.push(point);
  }

  /** Whether the line was written, and again after each removal. */
  #stands({ writers, removers }: Fate): boolean {
    const isTakenBack = ({ id, generation }: Point): boolean =>
      writers.some((writer) => writer.generation > generation && this.#saw(writer, id));
    return writers.length > 0 && removers.toReversed().every(isTakenBack);
  }

  /** Those of `lines` that a tree has at any of `paths`. */
  #heldAt(tree: Hash, paths: string[], lines: ReadonlyMap<string, unknown>): Set<string> {
    const held = new Set<string>();
    for (const path of paths)
      for (const line of this.#counts.of(this.#entry(tree, path)).keys()) if (lines.has(line)) held.add(line);
    return held;
  }

  /** A join has no author, so it neither writes nor removes. */
  #changesBy(point: Point): readonly Change[] {
    return point.kind === "branch.joined" ? [] : effectAt(this.#history, point).changes;
  }

  /** Where an op rewound the files to, if it did. */
  #targetOf({ id, kind, problem }: Point): OpId | undefined {
    const op = kind === "session.rewound" && problem === null ? this.#history.reading(id) : undefined;
    return op?.kind === "session.rewound" && op.body.only !== "chat" ? op.body.to : undefined;
  }

  #saw({ id }: Point, earlier: OpId): boolean {
    const saw = this.#ancestry.get(id + earlier) ?? isAncestor(this.#history, earlier, id);
    this.#ancestry.set(id + earlier, saw);
    return saw;
  }

  #entry(tree: Hash, path: string): Entry | null {
    return this.#history.trees.entry(tree, path);
  }
}
