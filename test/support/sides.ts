import type { Entry } from "@respool/model";
import { MemoryLog } from "./memory-log.ts";

type Files = Record<string, string | Entry | null>;

/** One line for each word. */
export function lines(words: string) {
  return words.replace(/(\S+) ?/g, "$1\n");
}

/** A text on one line, with each conflict's sections sorted, as in `a [X|Y] c`. */
export function shown(text = "") {
  const block = /<{7} side 1\n([^<]*?)>{7} side \d+\n/g;
  const sorted = (_: string, inside: string) => {
    const sections = inside.split("=======\n").map((section) => section.trim());
    return `[${sections.sort().join("|")}]\n`;
  };
  return text.replace(block, sorted).trim().replaceAll("\n", " ");
}

/** A log with a base, and a concurrent change of it for each of `sides`. */
export function diverged(base: Files, sides: Files[], log = new MemoryLog()) {
  const start = log.write(log.root, base);
  const heads = sides.map((files, index) => log.write(start, files, { author: `author-${index}` }));
  return { log, start, heads: heads as [string, string, string, ...string[]], join: log.join(...heads) };
}

/** The same for one file, `f`, written as words. `read` shows it at a point, and `edit` replaces a word in it. */
export function divergedText(base: string, ...sides: string[]) {
  const made = diverged(
    { f: lines(base) },
    sides.map((side) => ({ f: lines(side) })),
  );
  const { log } = made;
  const edit = (parent: string, word: string, by: string) =>
    log.write(parent, { f: log.files(parent).f?.replace(new RegExp(`^${word}\n`, "m"), lines(by)) ?? null });
  return { ...made, edit, read: (id: string) => shown(log.files(id).f) };
}
