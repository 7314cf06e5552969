import { issuedTokens } from "./issued-tokens.ts";
import { namedValues } from "./named-values.ts";
import { PLACEHOLDER } from "./placeholder.ts";
import { plainView } from "./plain-view.ts";
import { privateKeys } from "./private-keys.ts";
import { merged, type SecretSpan } from "./span.ts";

export type { SecretSpan };

export interface Found extends SecretSpan {
  /** What the span holds, with no escapes. */
  value: string;
}

export type Known = readonly Pick<Found, "kind" | "value">[];

/** Nothing shorter can be told from other words. */
const MIN_LENGTH = 8;
/** Every rule needs one of these, or an escape that hides one. Most short texts have none, and then cost one search. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours start with ESC
const SIGN = /key|token|secret|pass|pwd|credential|auth|bearer|curl|:\/\/|[\\\x1b]|(?<![\w.+/=-])[\w.+/=-]{20}/i;

/**
 * The keys, tokens and passwords in a text, in order and apart, in time linear in its length. It sees through JSON's
 * escapes and a terminal's colours. A JSON text stays JSON when its spans are replaced by plain words. The `known` values
 * are found wherever they stand, and one that a pattern of `allowed` matches is left out. If this throws, the text must be
 * taken to hold secrets.
 */
export function findSecrets(text: string, allowed: readonly RegExp[] = [], known: Known = []): Found[] {
  if (text.length < MIN_LENGTH) return [];
  const mayHold = SIGN.test(text) || known.some(({ value }) => text.includes(value));
  return mayHold ? searchForSecrets(text, allowed, known) : [];
}

/** `findSecrets`, with no short cut. */
export function searchForSecrets(text: string, allowed: readonly RegExp[], known: Known): Found[] {
  const view = plainView(text);
  // No rule takes a quote into a value, so this leaves a placeholder as it is.
  const plain = view.text.replace(PLACEHOLDER, ({ length }) => '"'.repeat(length));
  const copies: SecretSpan[] = [];
  for (const { kind, value } of known)
    for (let start = plain.indexOf(value); start >= 0; start = plain.indexOf(value, start + value.length))
      copies.push({ kind, start, end: start + value.length });
  const spans = [...copies, ...privateKeys(plain), ...issuedTokens(plain), ...namedValues(plain)];
  if (spans.length === 0) return [];
  const found = merged(spans).map((span) => ({ ...span, value: plain.slice(span.start, span.end) }));
  return view.locate(found.filter(({ value }) => !allowed.some((pattern) => pattern.test(value))));
}
