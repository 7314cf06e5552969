import { splitLines } from "@respool/model";
import type { Random } from "../support/random.ts";
import type { Blob, Files } from "./case.ts";

/** Changes `lines` in place, at about line `at`. `source` is another real file to draw new code from. */
type Edit = (lines: string[], at: number, random: Random, source: string[]) => void;

const size = (random: Random): number => 1 + random.int(random.pick([1, 3, 8, 25]));

function excerpt(lines: string[], random: Random): string[] {
  const start = random.int(lines.length);
  return lines.slice(start, start + size(random));
}

const EDITS: Record<string, Edit> = {
  insert: (lines, at, random, source) => lines.splice(at, 0, ...excerpt(source, random)),
  delete: (lines, at, random) => lines.splice(at, size(random)),
  replace: (lines, at, random, source) => lines.splice(at, size(random), ...excerpt(source, random)),
  reword: (lines, at, random) => lines.splice(at, 1, (lines[at] ?? "").replace(/\w+/, `name${random.int(3)}`)),
  move: (lines, at, random) => lines.splice(random.int(lines.length), 0, ...lines.splice(at, size(random))),
  duplicate: (lines, at, random) => lines.splice(at, 0, ...lines.slice(at, at + size(random))),
  copy: (lines, at, random) => lines.splice(at, 0, ...excerpt(lines, random)),
  braces: (lines, at, random) =>
    lines.splice(at, 0, ...random.pick([["\n"], ["}\n"], ["}\n", "\n"], ["\t}\n", "}\n"]])),
  wrap: (lines, at, random) => {
    const inner = lines.splice(at, size(random)).map((line) => `\t${line}`);
    lines.splice(at, 0, "\tif (ready) {\n", ...inner, "\t}\n");
  },
  renameWord: (lines, at) => {
    const word = /[A-Za-z_]{5,}/.exec(lines[at] ?? "")?.[0];
    for (const [index, line] of word ? lines.entries() : []) lines[index] = line.replaceAll(word ?? "", `${word}2`);
  },
  endOfFile: (lines, _, random, source) => {
    lines.push(...(random.chance(50) ? excerpt(source, random) : [(lines.pop() ?? "").trimEnd()]));
  },
};

/** Makes up to `most` edits, half of them within a few lines of `focus`. */
function edited(text: string, random: Random, source: string[], focus: number, most: number): string {
  const lines = splitLines(text);
  for (let count = 1 + random.int(most); count > 0; count--) {
    const at = random.chance(50) ? Math.max(0, focus + random.int(25) - 12) : random.int(lines.length);
    random.pick(Object.values(EDITS))(lines, Math.min(at, lines.length), random, source);
  }
  return lines.join("");
}

/** A base of a few real files, and two sides that edit, rename, delete, create and change modes, at times alike. */
export function diverge(
  random: Random,
  read: () => [name: string, text: string],
): Record<"base" | "ours" | "theirs", Files> {
  const [base, ours, theirs] = [new Map(), new Map(), new Map()] as [Files, Files, Files];
  for (let index = random.pick([0, 0, 1, 2]); index >= 0; index--) {
    const [name, text] = read();
    const source = splitLines(read()[1]);
    const path = `src/${index}-${name}`;
    const file: Blob = { text, mode: random.chance(10) ? "100755" : "100644" };
    base.set(path, file);
    const focus = random.int(splitLines(text).length);
    const shared = random.chance(25) ? edited(text, random, source, focus, 2) : text;
    for (const side of [ours, theirs]) {
      if (random.chance(2)) continue;
      const own = random.chance(85) ? edited(shared, random, source, focus, random.pick([1, 2, 5])) : shared;
      const mode = random.chance(8) ? random.pick(["100644", "100755"] as const) : file.mode;
      const renamed = random.pick([`lib/${index}-${name}`, `lib/${index}-${name}`, `src/new-${index}.txt`]);
      side.set(random.chance(15) ? renamed : path, { text: own, mode });
      if (random.chance(5))
        side.set(`copy-${index}-${random.int(9)}`, { text: edited(text, random, source, 0, 3), mode });
    }
  }
  // Neither folder is ever emptied, since git would then take it for renamed.
  for (const files of [base, ours, theirs])
    for (const folder of ["src", "lib"]) files.set(`${folder}/README`, { text: `${folder}\n`, mode: "100644" });
  return { base, ours, theirs };
}
