import type { Marked } from "./histogram.ts";

/** A run of changed lines, which may be empty. Every unchanged line parts two runs, so two texts have equally many. */
class Run {
  start = 0;
  end = 0;
  readonly #text: Marked;

  constructor(text: Marked) {
    this.#text = text;
    this.#grow();
  }

  get size(): number {
    return this.end - this.start;
  }

  next(): boolean {
    if (this.end === this.#text.lines.length) return false;
    this.start = ++this.end;
    this.#grow();
    return true;
  }

  previous(): void {
    this.end = --this.start;
    this.#grow();
  }

  /** Moves the run by one line, if the text then reads the same, and swallows a run that it comes to touch. */
  slide(by: 1 | -1): boolean {
    const { lines, changed } = this.#text;
    const [left, entered] = by === 1 ? [this.start, this.end] : [this.end - 1, this.start - 1];
    if (lines[entered] !== lines[left]) return false;
    [changed[left], changed[entered]] = [0, 1];
    this.start += by;
    this.end += by;
    this.#grow();
    return true;
  }

  #grow(): void {
    while (this.#text.changed[this.start - 1]) this.start--;
    while (this.#text.changed[this.end]) this.end++;
  }
}

/**
 * Where repeated lines let a change sit in several places, puts it in one: opposite a change in the other text if
 * possible, and otherwise last, or where `chooseEnd` says.
 * Two people who make the same edit then get the same hunk, as they do from git.
 */
export function slideChanges(
  text: Marked,
  other: Marked,
  chooseEnd?: (first: number, last: number, size: number) => number,
): void {
  const [run, opposite] = [new Run(text), new Run(other)];
  do {
    if (run.size === 0) continue;
    let [firstEnd, lastOpposed] = [run.end, -1];
    for (let size = 0; size !== run.size; ) {
      size = run.size;
      while (run.slide(-1)) opposite.previous();
      firstEnd = run.end;
      lastOpposed = opposite.size > 0 ? run.end : -1;
      while (run.slide(1) && opposite.next()) if (opposite.size > 0) lastOpposed = run.end;
    }
    const end = lastOpposed >= 0 ? lastOpposed : (chooseEnd?.(firstEnd, run.end, run.size) ?? run.end);
    while (run.end > end && run.slide(-1)) opposite.previous();
  } while (run.next() && opposite.next());
}
