/** What a terminal obeys: control characters but tab, line separators, and the marks that reorder text. */
export const UNSAFE = /[^\P{Cc}\t]|[\u2028-\u202e\u2066-\u2069]/gu;
const NAMED: Record<string, string> = { "\n": "\\n", "\r": "\\r" };

/** Spells out each character that a terminal would obey. */
export function escaped(text: string): string {
  return text.replace(UNSAFE, (character) => {
    const code = character.charCodeAt(0);
    return NAMED[character] ?? `\\${code > 0xff ? "u" : "x"}${code.toString(16).padStart(2, "0")}`;
  });
}
