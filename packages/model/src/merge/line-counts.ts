import { LRUCache } from "lru-cache";
import { splitLines } from "../diff/text.ts";
import type { Change, Entry } from "../files/entry.ts";
import type { Objects } from "../objects.ts";
import { regionsAt } from "./conflict.ts";
import { contentAt, contentKey, textsAt } from "./versions.ts";

const MAX_CACHED_LINES = 2_000_000;

/** A line without its ending, which the last line of a file gains when a merge puts another after it. */
export function lineKey(line: string): string {
  return line.endsWith("\n") ? line.slice(0, line.endsWith("\r\n") ? -2 : -1) : line;
}

/** How often each line stands in a file. Markers do not count, and whatever is not text counts as one line. */
export class LineCounts {
  readonly #objects: Objects;
  readonly #recent = new LRUCache<string, Map<string, number>>({
    maxSize: MAX_CACHED_LINES,
    sizeCalculation: ({ size }) => size + 1,
  });

  constructor(objects: Objects) {
    this.#objects = objects;
  }

  of(entry: Entry | null): ReadonlyMap<string, number> {
    const content = contentAt(entry);
    if (content === null) return new Map();
    const key = content.conflict ? JSON.stringify(content) : contentKey(content);
    let counts = this.#recent.get(key);
    if (counts) return counts;
    counts = new Map();
    const texts = (regionsAt(this.#objects, content) ?? textsAt(this.#objects, [content]))?.flat();
    // No Latin-1 line can pass for a whole file.
    const lines = texts?.flatMap((text) => splitLines(text).map(lineKey)) ?? [`\u0100${contentKey(content)}`];
    for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
    this.#recent.set(key, counts);
    return counts;
  }

  /** How many more times each line stands after `changes` than before them. Lines that stand as often are left out. */
  gains(changes: readonly Change[]): Map<string, number> {
    const gains = new Map<string, number>();
    const add = (line: string, gain: number): void => {
      const sum = (gains.get(line) ?? 0) + gain;
      if (sum === 0) gains.delete(line);
      else gains.set(line, sum);
    };
    for (const { before, after } of changes) {
      const [old, now] = [contentAt(before), contentAt(after)];
      const texts = old?.conflict || now?.conflict ? undefined : textsAt(this.#objects, [old, now]);
      if (texts) {
        const [removed, written] = differingParts(...(texts as [string, string]));
        for (const line of splitLines(written)) add(lineKey(line), 1);
        for (const line of splitLines(removed)) add(lineKey(line), -1);
      } else {
        for (const [line, count] of this.of(now)) add(line, count);
        for (const [line, count] of this.of(old)) add(line, -count);
      }
    }
    return gains;
  }
}

/** Two texts without the lines that both begin and end with. Most edits are small, so this spares splitting the rest. */
function differingParts(a: string, b: string): [string, string] {
  const shorter = Math.min(a.length, b.length);
  const prefix = longestRun(shorter, (from, to) => a.slice(from, to) === b.slice(from, to));
  const start = a.slice(0, prefix).lastIndexOf("\n") + 1;
  const fromEnd = (text: string, from: number, to: number): string => text.slice(text.length - to, text.length - from);
  const suffix = longestRun(shorter - start, (from, to) => fromEnd(a, from, to) === fromEnd(b, from, to));
  const newline = a.indexOf("\n", a.length - suffix);
  const tail = newline < 0 ? 0 : a.length - newline - 1;
  return [a.slice(start, a.length - tail), b.slice(start, b.length - tail)];
}

/** How far from 0, up to `limit`, every range `matches`. */
function longestRun(limit: number, matches: (from: number, to: number) => boolean): number {
  let length = 0;
  for (let step = 4096; step >= 1; step /= 4) {
    while (length + step <= limit && matches(length, length + step)) length += step;
  }
  return length;
}
