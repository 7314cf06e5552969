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
  readonly #ledger: Ledger;
  /** Lines that have stood in a conflict, or in two files. One author removing one of those does not speak for all. */
  readonly #contested = new Set<string>();

  constructor(causality: Causality) {
    this.#ledger = new Ledger(causality);
  }

  /** Notes an author's change to the files that they saw. */
  edited(op: OpId, before: readonly File[], after: readonly File[]): void {
    const [old, now] = [writtenIn(before.map(withUnshown)), writtenIn(after.map(withUnshown))];
    const [oldShown, nowShown] = [writtenIn(before), writtenIn(after)];
    this.#ledger.note(op, surplus(nowShown, oldShown), [...surplus(oldShown, nowShown), ...surplus(old, now)]);
    for (const file of after) {
      const there = writtenIn(before.filter(({ path }) => path === file.path));
      for (const line of without(writtenIn([file]), there)) if (old.includes(line)) this.#contested.add(line);
    }
  }

  /** A rewind takes back every line that its author had seen and its target lacks. */
  rewound(op: OpId, before: readonly File[], after: readonly File[]): void {
    this.#ledger.note(op, [], without(this.#ledger.seenAt(op), writtenIn(after)));
    this.edited(op, before, after);
  }

  check(point: OpId, files: readonly File[]): void {
    const lines = writtenIn(files);
    const lost = without(this.#ledger.undisputedAt(point), lines);
    assert.deepEqual(lost, [], "a line was lost that nobody had removed");
    for (const line of writtenIn(files.filter(({ sides }) => sides > 0).map(withUnshown))) this.#contested.add(line);
    const returned = without(lines, this.#ledger.addedAt(point)).filter((line) => !this.#contested.has(line));
    assert.deepEqual(returned, [], "a removed line came back outside any conflict");
    for (const file of files) {
      const marks = linesOf(file)
        .filter(isMarker)
        .map(([mark]) => mark);
      assert.match(marks.join(""), file.sides > 0 ? /^(<=+>)*$/ : /^$/, `${file.path} has nested or stray markers`);
    }
  }
}
