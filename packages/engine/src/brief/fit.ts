import { tokensOfBlock } from "../summary/tokens.ts";

const LAST_TRIES = 12;

export interface Section {
  heading: string;
  /** The most important first. */
  items: string[];
  /** How many of its items are kept for each round in which every section gets some. */
  weight: number;
}

/** The greater of the usual estimate and one token for four characters, so that a budget holds by either. */
export function tokensIn(text: string): number {
  return Math.max(tokensOfBlock({ type: "text", text }), Math.ceil(text.length / 4));
}

/**
 * As much of the sections as fits. They come in order of importance, and each gets its first item before any gets
 * more. An item is kept whole or left out, so that none loses the words that say it was taken back.
 */
export function fit(sections: readonly Section[], budget: number): { text: string; omitted: number } {
  const ranked = sections
    .flatMap(({ items, weight }, section) => items.map((_, index) => ({ section, rank: index / weight })))
    .sort((a, b) => a.rank - b.rank || a.section - b.section);
  const countsIn = (length: number): number[] =>
    sections.map((_, at) => ranked.slice(0, length).filter(({ section }) => section === at).length);
  const fits = (counts: readonly number[]): boolean => {
    const text = render(sections, counts);
    return text.length <= 4 * budget && tokensIn(text) <= budget;
  };
  let [fitting, tooMany] = [0, ranked.length + 1];
  for (let length = ranked.length; tooMany - fitting > 1; length = (fitting + tooMany) >> 1) {
    if (fits(countsIn(length))) fitting = length;
    else tooMany = length;
  }
  // One long item must not keep out the shorter ones after it.
  let counts = countsIn(fitting);
  for (const { section } of ranked.slice(fitting, fitting + LAST_TRIES)) {
    const more = counts.with(section, (counts[section] ?? 0) + 1);
    if (fits(more)) counts = more;
  }
  return { text: render(sections, counts), omitted: counts.reduce((left, count) => left - count, ranked.length) };
}

function render(sections: readonly Section[], counts: readonly number[]): string {
  const parts = sections.flatMap(({ heading, items }, at) => {
    const shown = items.slice(0, counts[at]);
    const rest = shown.length < items.length ? [`and ${items.length - shown.length} more`] : [];
    return shown.length === 0 ? [] : [[heading, ...shown, ...rest].join("\n- ")];
  });
  return parts.join("\n\n");
}
