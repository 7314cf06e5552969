import type { SecretSpan } from "./span.ts";

const BEGIN = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
// Between lines may stand headers, line numbers, a diff's signs, or the quotes of a program that holds the key.
const FIRST_LINE = /((?:(?!-----).){0,160}?)(?<![A-Za-z0-9+/])([A-Za-z0-9+/=]{32}[A-Za-z0-9+/=]*)/sy;
const NEXT_LINE = /((?:(?!-----).){1,80}?)(?<![A-Za-z0-9+/])([A-Za-z0-9+/=]{32}[A-Za-z0-9+/=]*)/sy;
const LAST_LINES = /(?:(?!-----).){0,160}(?=-----END )/sy;
/** The end of a key whose start was cut off. It is matched backward, and only from an end line. */
const TAIL =
  /-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?<=((?:[A-Za-z0-9+/]{32,80}\r?\n){1,200}(?:[A-Za-z0-9+/=]{1,80}\r?\n)?)-----END [A-Z0-9 ]+)/g;
const BARE_JSON = /^(?:true|false|null|[\deE+]+)$/;

/** The bodies of PEM and PGP private keys, even if cut short. Their first and last lines stay, to say what was there. */
export function privateKeys(text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  const at = (pattern: RegExp, index: number): RegExpExecArray | null => {
    pattern.lastIndex = index;
    return pattern.exec(text);
  };
  for (const begin of text.matchAll(BEGIN)) {
    let end = begin.index + begin[0].length;
    let last: SecretSpan | undefined;
    const take = (start: number, length: number): void => {
      if (BARE_JSON.test(text.slice(start, start + length))) return;
      if (last && !text.slice(last.end, start).includes('"')) last.end = start + length;
      else {
        last = { kind: "private-key", start, end: start + length };
        spans.push(last);
      }
    };
    for (let line = at(FIRST_LINE, end); line; line = at(NEXT_LINE, end)) {
      const [whole, gap = ""] = line;
      take(end + gap.length, whole.length - gap.length);
      end += whole.length;
    }
    const rest = last ? (at(LAST_LINES, end)?.[0] ?? "") : "";
    for (const short of rest.matchAll(/[A-Za-z0-9+/=]{4,}/g)) take(end + short.index, short[0].length);
  }
  for (const { 1: lines = "", index } of text.matchAll(TAIL)) {
    const start = index - lines.length;
    spans.push({ kind: "private-key", start, end: start + lines.trimEnd().length });
  }
  return spans;
}
