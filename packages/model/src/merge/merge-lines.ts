import { splitLines } from "../diff/text.ts";
import { align, type Stretch } from "./align.ts";

/** A part of a merged text: agreed, or a block of the differing sections that want its place. */
export type Region = string | string[];

/** Blocks with no more than this many lines between them read better as one. */
const MAX_GAP = 3;

/** Merges texts by line. Texts are Latin-1, so bytes are never decoded. Sections keep the order of `sides`. */
export function mergeLines(base: string, sides: readonly string[]): Region[] {
  const regions: Region[][] = [];
  for (const stretch of alignTexts(base, sides)) {
    const replaced = stretch.base.join("");
    const sections = new Set(stretch.changed ? stretch.sides.map((lines) => lines.join("")) : []);
    sections.delete(replaced);
    regions.push(sections.size === 0 ? [replaced] : narrow([...sections]));
  }
  return regions.flat();
}

/** Sections that want one place conflict only where they differ. Lines that all of them have stand outside the block. */
export function narrow([first = "", ...others]: readonly string[]): Region[] {
  if (others.length === 0) return [first];
  const stretches = [...alignTexts(first, others)];
  const regions: Region[] = [];
  let block: string[] = [];
  for (const [index, { changed, base, sides }] of stretches.entries()) {
    if (changed || (index > 0 && index < stretches.length - 1 && base.length <= MAX_GAP)) {
      block = [base, ...sides].map((lines, side) => (block[side] ?? "") + lines.join(""));
      continue;
    }
    if (block.length > 0) regions.push([...new Set(block)]);
    regions.push(base.join(""));
    block = [];
  }
  return regions;
}

function alignTexts(base: string, sides: readonly string[]): Iterable<Stretch<string>> {
  return align(splitLines(base), sides.map(splitLines), (line) => line);
}

export function blocksOf(regions: readonly Region[]): string[][] {
  return regions.filter((region) => typeof region !== "string");
}

/** The text with each block settled for its section `index`, or for its last if it has fewer. */
export function takeSection(regions: readonly Region[], index: number): string {
  return regions.map((region) => (typeof region === "string" ? region : (region[index] ?? region.at(-1)))).join("");
}

/** The texts that `takeSection` can give. */
export function readingsOf(regions: readonly Region[]): string[] {
  const length = blocksOf(regions).reduce((most, block) => Math.max(most, block.length), 1);
  return Array.from({ length }, (_, index) => takeSection(regions, index));
}
