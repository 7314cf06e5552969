import type { SecretSpan } from "./span.ts";

const JSON_ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours start with ESC
const COLOUR = /\x1b\[[0-9;]{0,24}[mK]/g;
/** A JSON string of nothing but base64, or the end of a data URL. */
const IMAGE = /(?<=[",])[A-Za-z0-9+/]{8192}[A-Za-z0-9+/]*=*(?=\\{0,7}")/g;
const ESCAPED: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };
/** A record holds a tool's arguments as JSON, and those may hold a program that holds JSON. */
const MAX_DEPTH = 4;

/** A text as a person would read it, and the way back to the text as it was written. */
export interface PlainView {
  text: string;
  /** Takes spans in order. One never starts or ends inside an escape. */
  locate<Span extends SecretSpan>(spans: Span[]): Span[];
}

/** Undoes JSON's escapes, however often they were applied, and leaves out images and a terminal's colours. */
export function plainView(text: string): PlainView {
  let view: PlainView = { text, locate: (spans) => spans };
  if (text.length > 8192) view = rewrite(view, IMAGE, () => "");
  for (let depth = 0; depth < MAX_DEPTH && view.text.includes("\\"); depth++) {
    const next = rewrite(view, JSON_ESCAPE, unescaped);
    if (next.text.length === view.text.length) break;
    view = next;
  }
  return view.text.includes("\x1b") ? rewrite(view, COLOUR, () => "") : view;
}

function unescaped(sequence: string): string {
  const letter = sequence.charAt(1);
  return letter === "u" ? String.fromCharCode(Number.parseInt(sequence.slice(2), 16)) : (ESCAPED[letter] ?? letter);
}

function rewrite(view: PlainView, pattern: RegExp, replacement: (match: string) => string): PlainView {
  // Most texts hold no secret, so offsets are worked out only when asked for.
  const locate = <Span extends SecretSpan>(spans: Span[]): Span[] => {
    const matches = view.text.matchAll(pattern);
    let next = spans.length > 0 ? matches.next().value : undefined;
    let shift = 0;
    const before = (offset: number, isStart: boolean): number => {
      for (; next; next = matches.next().value) {
        const { length } = replacement(next[0]);
        const at = next.index - shift;
        if (isStart ? at + length > offset : at >= offset) break;
        shift += next[0].length - length;
      }
      return offset + shift;
    };
    return view.locate(
      spans.map((span) => ({ ...span, start: before(span.start, true), end: before(span.end, false) })),
    );
  };
  return { text: view.text.replace(pattern, replacement), locate };
}
