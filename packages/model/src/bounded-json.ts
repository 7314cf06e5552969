import { LIMITS } from "./limits.ts";

/** Shorter text cannot cost much, so it is parsed first and measured afterwards, which is quicker. */
const WORTH_SCANNING = 1024 * 1024;
const [QUOTE, COMMA, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('",\\[]{}');

/** Whether parsed JSON nests deeper than its limit. */
export function isTooDeep(value: unknown, depth = 1): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth > LIMITS.nesting || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

/** `JSON.parse` for text from outside. Throws a `RangeError`, before it has built much, for what is over the limits. */
export function parseBounded(text: string): unknown {
  requireAffordable(text);
  const value: unknown = JSON.parse(text);
  if (text.length < WORTH_SCANNING && isTooDeep(value)) throw tooDeep();
  return value;
}

/** Throws a `RangeError` if parsing long text would take too much memory. It may nest `extra` levels deeper than usual. */
export function requireAffordable(text: string, extra = 0): void {
  if (text.length < WORTH_SCANNING) return;
  for (let at = 0, depth = 0, values = 1; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if (code === COMMA || code === OPEN_LIST || code === OPEN_OBJECT) {
      if (code !== COMMA && ++depth > LIMITS.nesting + extra) throw tooDeep();
      if (++values > LIMITS.jsonValues) throw new RangeError(`it holds over ${LIMITS.jsonValues} values`);
    }
  }
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}

function tooDeep(): RangeError {
  return new RangeError(`it nests over ${LIMITS.nesting} deep`);
}
