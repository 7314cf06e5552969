import { escaped } from "@respool/model/unsafe-text";
import { render, type Text } from "./text.ts";

const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\u{20000}-\u{3fffd}]/u;
const ZERO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/u;

function columnsOf(character: string): number {
  return character < "\x80" ? 1 : ZERO_WIDTH.test(character) ? 0 : WIDE.test(character) ? 2 : 1;
}

/** How many columns a terminal gives the text. */
export function widthOf(text: Text): number {
  let width = 0;
  for (const character of render(text, false)) width += columnsOf(character);
  return width;
}

/** Cuts text that is wider than `width`, ending it with an ellipsis. */
export function clipped(text: Text, width: number): Text {
  if (widthOf(text) <= width) return text;
  let room = width - 1;
  const cut = (part: Text): Text => {
    if (Array.isArray(part)) return part.map(cut);
    if (typeof part !== "string") return "raw" in part ? cut(part.raw) : { ...part, text: cut(part.text) };
    let kept = "";
    for (const character of escaped(part)) {
      room -= columnsOf(character);
      if (room < 0) break;
      kept += character;
    }
    return kept;
  };
  return [cut(text), "…"];
}

/** Pads or cuts text to exactly `width` columns. */
export function cell(text: Text, width: number): Text {
  const kept = clipped(text, width);
  return [kept, " ".repeat(Math.max(0, width - widthOf(kept)))];
}

export function widest(texts: readonly Text[]): number {
  return texts.reduce<number>((most, text) => Math.max(most, widthOf(text)), 0);
}

/** Rows with their columns lined up. */
export function table(rows: readonly Text[][]): Text[] {
  const widths = (rows[0] ?? []).map((_, column) => widest(rows.map((row) => row[column] ?? "")));
  return rows.map((row) => row.map((text, at) => (at === row.length - 1 ? text : cell(text, (widths[at] ?? 0) + 2))));
}

export function indented(lines: Iterable<Text>, columns = 2): Text[] {
  return Array.from(lines, (text) => (text === "" ? text : [" ".repeat(columns), text]));
}
