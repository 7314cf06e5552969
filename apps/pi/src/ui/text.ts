import { UNSAFE } from "@respool/model/unsafe-text";

/** Recorded text as one line that a terminal will not obey. */
export function plain(text: string): string {
  return text.replace(/[\t\n]/g, " ").replace(UNSAFE, "");
}

export function plainLines(text: string): string {
  return text.split("\n").map(plain).join("\n");
}

/** One line of at most `width` columns. Pi stops at a line that is too wide, so whatever may be wide counts as two. */
export function clipped(text: string, width: number): string {
  const characters = [...plain(text)];
  let [used, fitting] = [0, 0];
  for (const character of characters) {
    used += character < "\u0900" ? 1 : 2;
    if (used < width) fitting++;
  }
  return used <= width ? characters.join("") : `${characters.slice(0, fitting).join("")}${width > 0 ? "…" : ""}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function short(op: string): string {
  return op.slice(0, 8);
}
