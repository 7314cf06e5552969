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
  readonly #causality: Causality;
  /** Where each line has stood. */
  readonly #paths = new Map<string, Set<string>>();
  /** Each op that took lines to another path, with the old path and the new. */
  readonly #renames: { op: OpId; paths: string[] }[] = [];
  /** Lines that have stood in a conflict. An edit beats a delete, so they may outlast their removal. */
  readonly #contested = new Set<string>();

  constructor(causality: Causality) {
    this.#causality = causality;
    this.#done = new Ledger(causality);
    this.#wanted = new Ledger(causality);
  }

  /** Notes an author's change to the files that they saw. */
  edited(op: OpId, before: readonly File[], after: readonly File[]): void {
    const [old, now] = [writtenIn(before), writtenIn(after)];
    const unshown = surplus(writtenIn(before.map(withUnshown)), writtenIn(after.map(withUnshown)));
    for (const ledger of [this.#done, this.#wanted])
      ledger.note(op, surplus(now, old), [...surplus(old, now), ...unshown]);
    for (const from of before) {
      const kept = writtenIn(after.filter(({ path }) => path === from.path));
      const gone = without(writtenIn([from]), kept);
      for (const to of after.filter((file) => writtenIn([file]).some((line) => gone.includes(line))))
        this.#renames.push({ op, paths: [from.path, to.path] });
    }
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
    const lost = without(this.#done.undisputedAt(point), lines).filter(
      (line) => !this.#restoredDuringRename(point, line),
    );
    assert.deepEqual(lost, [], "a line was lost that nobody had removed");
    // A rename beats a delete, so a line that has stood at a second path may outlast its removal.
    const returned = without(lines, this.#wanted.addedAt(point)).filter(
      (line) => !this.#contested.has(line) && this.#paths.get(line)?.size === 1,
    );
    assert.deepEqual(returned, [], "a removed line came back outside any conflict");
    for (const file of files) {
      const marks = linesOf(file)
        .filter(isMarker)
        .map(([mark]) => mark);
      assert.match(marks.join(""), file.sides > 0 ? /^(<=+>)*$/ : /^$/, `${file.path} has nested or stray markers`);
    }
  }

  /** Joins follow paths, not files, so a removal may outweigh the undoing of it if the file was renamed meanwhile. */
  #restoredDuringRename(point: OpId, line: string): boolean {
    const saw = this.#causality.saw.bind(this.#causality);
    const renames = this.#renames.filter(
      ({ op, paths }) => saw(point, op) && paths.some((path) => this.#paths.get(line)?.has(path)),
    );
    return this.#done
      .restorersAt(point, line)
      .some((restorer) => renames.some(({ op }) => !saw(op, restorer) && !saw(restorer, op)));
  }

  #follow(files: readonly File[]): void {
    for (const file of files) {
      for (const line of writtenIn([withUnshown(file)])) {
        this.#paths.set(line, (this.#paths.get(line) ?? new Set<string>()).add(file.path));
        if (file.sides > 0) this.#contested.add(line);
      }
    }
  }
}
