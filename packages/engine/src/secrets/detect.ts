import { issuedTokens } from "./issued-tokens.ts";
import { namedValues } from "./named-values.ts";
import { plainView } from "./plain-view.ts";
import { privateKeys } from "./private-keys.ts";
import { merged, type SecretSpan } from "./span.ts";

export type { SecretSpan };

/** No rule matches less. */
const MIN_LENGTH = 10;

/**
 * The keys, tokens and passwords in a text, in order and apart, in time linear in its length. It sees through JSON's
 * escapes and a terminal's colours. A JSON text stays JSON when its spans are replaced by plain words. A value that one
 * of `allowed` matches is left out. If this throws, the text must be taken to hold secrets.
 */
export function findSecrets(text: string, allowed: readonly RegExp[] = []): SecretSpan[] {
  if (text.length < MIN_LENGTH) return [];
  const { text: plain, locate } = plainView(text);
  const spans = merged([...privateKeys(plain), ...issuedTokens(plain), ...namedValues(plain)]);
  return locate(spans.filter(({ start, end }) => !allowed.some((pattern) => pattern.test(plain.slice(start, end)))));
}
