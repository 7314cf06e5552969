import { diffLines, type Hunk } from "../diff/line-diff.ts";
import { splitLines } from "../diff/text.ts";
import { simplify, type Terms } from "./terms.ts";

/** A stretch of a merged text: agreed, or with the differing versions of it and what they replace. */
export type Region = string | { sections: string[]; base: string };

/** Merges texts by line. Edits conflict where they overlap or touch, as in git. Texts are Latin-1, so bytes are never decoded. */
export function mergeLines({ sides, bases }: Terms<string>): Region[] {
  const [base = "", ...otherBases] = bases;
  return align(base, [...sides, ...otherBases]).flatMap((stretch) => {
    if (typeof stretch === "string") return [stretch];
    const terms = {
      sides: stretch.texts.slice(0, sides.length),
      bases: [stretch.base, ...stretch.texts.slice(sides.length)],
    };
    const {
      sides: sections,
      bases: [replaced = ""],
    } = simplify(terms, (a, b) => a === b);
    if (sections.length === 1) return sections;
    return replaced === "" ? narrow(sections) : [{ sections, base: replaced }];
  });
}

/** Texts that were added in the same place conflict only where they differ. */
function narrow([first = "", ...others]: string[]): Region[] {
  return align(first, others).map((stretch) =>
    typeof stretch === "string" ? stretch : { sections: [...new Set([stretch.base, ...stretch.texts])], base: "" },
  );
}

type Stretch = string | { base: string; texts: string[] };

/** Cuts `base` into stretches that all `texts` keep, and stretches that some change, with what each has there. */
function align(base: string, texts: string[]): Stretch[] {
  const baseLines = splitLines(base);
  const versions = texts.map((text) => ({ lines: splitLines(text), shift: 0 }));
  const hunks = versions
    .flatMap((version, index) =>
      (texts[index] === base ? [] : diffLines(baseLines, version.lines)).map((hunk): [Hunk, typeof version] => [
        hunk,
        version,
      ]),
    )
    .sort(([a], [b]) => a.fromStart - b.fromStart);

  const stretches: Stretch[] = [];
  let done = 0;
  for (let index = 0, next = hunks[0]; next; ) {
    const start = next[0].fromStart;
    const starts = versions.map(({ shift }) => start + shift);
    let end = start;
    for (; next && next[0].fromStart <= end; next = hunks[++index]) {
      const [hunk, version] = next;
      end = Math.max(end, hunk.fromEnd);
      version.shift = hunk.toEnd - hunk.fromEnd;
    }
    const changed = versions.map(({ lines, shift }, at) => lines.slice(starts[at], end + shift).join(""));
    stretches.push(baseLines.slice(done, start).join(""), {
      base: baseLines.slice(start, end).join(""),
      texts: changed,
    });
    done = end;
  }
  return [...stretches, baseLines.slice(done).join("")];
}

export function isClean(regions: readonly Region[]): regions is string[] {
  return regions.every((region) => typeof region === "string");
}

/** The text with each conflict settled for its section `index`, or for its last if it has fewer. */
export function takeSection(regions: readonly Region[], index: number): string {
  return regions
    .map((region) => (typeof region === "string" ? region : (region.sections[index] ?? region.sections.at(-1))))
    .join("");
}

export function mostSections(regions: readonly Region[]): number {
  return regions.reduce((most, region) => Math.max(most, typeof region === "string" ? 1 : region.sections.length), 1);
}

/** The fewest whole texts that merge to these regions. */
export function termsOfRegions(regions: readonly Region[]): Terms<string> {
  const textOf = (index: number): string =>
    regions.map((region) => (typeof region === "string" ? region : (region.sections[index] ?? region.base))).join("");
  const sides = Array.from({ length: mostSections(regions) }, (_, index) => textOf(index));
  return { sides, bases: sides.slice(1).fill(textOf(sides.length)) };
}
