import assert from "node:assert/strict";
import type { OpId } from "@respool/model";
import { type Causality, Ledger, without } from "./ledger.ts";
import { BINARY, isMarker, linesOf } from "./lines.ts";
import type { File } from "./replica.ts";

function writtenIn(files: readonly File[]): string[] {
  return files.flatMap(linesOf).filter((line) => line !== BINARY && !isMarker(line));
}

function withUnshown(file: File): File {
  return { ...file, text: file.text + file.unshown };
}

/** The lines that `a` has more often than `b`. A line stands twice once a conflict shows it in two sides. */
function surplus(a: readonly string[], b: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of a) counts.set(line, (counts.get(line) ?? 0) + 1);
  for (const line of b) counts.set(line, (counts.get(line) ?? 0) - 1);
  return [...counts].filter(([, count]) => count > 0).map(([line]) => line);
}

/** What every tree must hold. No line is ever written twice, so each stands for one edit, wherever it has moved. */
export class FileOracle {
  /** Who put each line in, and who took it out. */
  readonly #done: Ledger;
  /** The same, except that a rewind asks for every line of its target, since it may overrule another. */
  readonly #wanted: Ledger;
  readonly #firstPaths = new Map<string, string>();
  /** Lines that have stood in a conflict. An edit beats a delete, so they may outlast their removal. */
  readonly #contested = new Set<string>();
  /** Lines that have stood at a second path. A rename beats a delete, so they may too. */
  readonly #moved = new Set<string>();

  constructor(causality: Causality) {
    this.#done = new Ledger(causality);
    this.#wanted = new Ledger(causality);
  }

  /** Notes an author's change to the files that they saw. */
  edited(op: OpId, before: readonly File[], after: readonly File[]): void {
    const [old, now] = [writtenIn(before), writtenIn(after)];
    const unshown = surplus(writtenIn(before.map(withUnshown)), writtenIn(after.map(withUnshown)));
    for (const ledger of [this.#done, this.#wanted])
      ledger.note(op, surplus(now, old), [...surplus(old, now), ...unshown]);
  }

  /** A rewind takes back every line that its author had seen and its target lacks. */
  rewound(op: OpId, before: readonly File[], after: readonly File[]): void {
    this.#done.note(op, [], without(this.#done.seenAt(op), writtenIn(after)));
    this.#wanted.note(op, writtenIn(after), []);
    this.edited(op, before, after);
  }

  check(point: OpId, files: readonly File[]): void {
    this.#follow(files);
    const lines = writtenIn(files);
    const lost = without(this.#done.undisputedAt(point), lines);
    assert.deepEqual(lost, [], `a line was lost that nobody had removed: ${lost}`);
    const returned = without(lines, this.#wanted.addedAt(point)).filter(
      (line) => !this.#contested.has(line) && !this.#moved.has(line),
    );
    assert.deepEqual(returned, [], "a removed line came back outside any conflict");
    for (const file of files) {
      const marks = linesOf(file)
        .filter(isMarker)
        .map(([mark]) => mark);
      assert.match(marks.join(""), file.sides > 0 ? /^(<=+>)*$/ : /^$/, `${file.path} has nested or stray markers`);
    }
  }

  #follow(files: readonly File[]): void {
    for (const file of files) {
      for (const line of writtenIn([withUnshown(file)])) {
        if (!this.#firstPaths.has(line)) this.#firstPaths.set(line, file.path);
        if (this.#firstPaths.get(line) !== file.path) this.#moved.add(line);
        if (file.sides > 0) this.#contested.add(line);
      }
    }
  }
}
