import { highlight, type Token } from "./highlight.ts";
import type { Hunk } from "./patches.ts";

/** A line of a file or of a diff. `old` and `now` are its numbers on each side, from 1. */
export interface Line {
  kind: "same" | "added" | "removed" | "gap";
  old?: number;
  now?: number;
  tokens: Token[];
}

export function linesOfText(text: string, language: string): Line[] {
  const texts = text.replace(/\r?\n$/, "").split(/\r?\n/);
  return highlight(texts, language).map((tokens, at) => ({ kind: "same", now: at + 1, tokens }));
}

/** Each side of a hunk is highlighted by itself, as it reads in its file. */
export function linesOfHunks(hunks: readonly Hunk[], language: string): Line[] {
  return hunks.flatMap((hunk, index) => {
    const rows = hunk.lines.filter((line) => !line.startsWith("\\"));
    const side = (other: string): Token[][] =>
      highlight(
        rows.filter((row) => !row.startsWith(other)).map((row) => row.slice(1).replace(/\r$/, "")),
        language,
      );
    const [before, after] = [side("+").values(), side("-").values()];
    let [old, now] = [hunk.oldStart, hunk.newStart];
    const lines = rows.map((row): Line => {
      if (row.startsWith("-")) return { kind: "removed", old: old++, tokens: before.next().value ?? [] };
      if (row.startsWith("+")) return { kind: "added", now: now++, tokens: after.next().value ?? [] };
      before.next();
      return { kind: "same", old: old++, now: now++, tokens: after.next().value ?? [] };
    });
    markEdits(lines);
    return index === 0 ? lines : [{ kind: "gap" as const, tokens: [] }, ...lines];
  });
}

/** Where as many lines came as went, marks what differs within each pair. */
function markEdits(lines: Line[]): void {
  const kinds = lines.map(({ kind }) => kind[0]).join("");
  for (const { index, 1: removed = "", 2: added = "" } of kinds.matchAll(/(r+)(a*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + removed.length; at++)
      markPair(lines[at] as Line, lines[at + removed.length] as Line);
  }
}

function markPair(before: Line, after: Line): void {
  const [a = "", b = ""] = [before, after].map(({ tokens }) => tokens.map(({ text }) => text).join(""));
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (tail < shortest - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  // A mark never starts or ends inside a word, or inside a character.
  const binds = /[\w\ud800-\udfff]/;
  while (head > 0 && binds.test(a[head - 1] ?? "")) head--;
  while (tail > 0 && binds.test(a.at(-tail) ?? "")) tail--;
  if ((a.slice(0, head) + a.slice(a.length - tail)).trim().length < 3) return;
  before.tokens = marked(before.tokens, head, a.length - tail);
  after.tokens = marked(after.tokens, head, b.length - tail);
}

function marked(tokens: readonly Token[], start: number, end: number): Token[] {
  let at = 0;
  return tokens.flatMap(({ text, className }) => {
    const [from, to] = [Math.max(0, start - at), Math.max(0, end - at)];
    at += text.length;
    return [
      { text: text.slice(0, from), className },
      { text: text.slice(from, to), className: `${className ?? ""} edit` },
      { text: text.slice(to), className },
    ].filter((token) => token.text !== "");
  });
}
