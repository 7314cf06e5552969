import { type Hash, isBinary } from "@respool/model";
import { isLoss, type ObjectStore, type Work } from "@respool/store";
import { findSecrets, type Known } from "../secrets/detect.ts";

/** How many characters are searched at once. */
const WINDOW = 128 * 1024;
/** Windows overlap by more than it takes to recognise any secret. */
const OVERLAP = 8 * 1024;

/**
 * Why a file's content looks like a secret, or holds a `known` one, if it does. Binary content is not searched. What
 * cannot be read counts as one.
 */
export async function secretInContent(
  objects: ObjectStore,
  hash: Hash,
  allowed: readonly RegExp[],
  work: Work,
  known: Known = [],
): Promise<string | undefined> {
  try {
    for (const text of windowsOf(objects.stream(hash))) {
      const [found] = findSecrets(text, allowed, known);
      if (found) return `it holds what looks like a secret (${found.kind})`;
      await work.advance(0, text.length);
    }
    return undefined;
  } catch (error) {
    if (isLoss(error)) return "its content is damaged, so it could not be searched for secrets";
    throw error;
  }
}

function* windowsOf(pieces: Iterable<Buffer>): Generator<string> {
  let decode: ((piece: Buffer) => string) | undefined;
  let text = "";
  for (const piece of pieces) {
    decode ??= decoderFor(piece);
    if (!decode) return;
    text += decode(piece);
    for (; text.length > WINDOW; text = text.slice(WINDOW - OVERLAP)) yield text.slice(0, WINDOW);
  }
  yield text;
}

/** Secrets are ASCII, so Latin-1 will do for any text but UTF-16, which is the same once its NULs are gone. */
function decoderFor(start: Buffer): ((piece: Buffer) => string) | undefined {
  if (["fffe", "feff"].includes(start.toString("hex", 0, 2)))
    return (piece) => piece.toString("latin1").replaceAll("\0", "");
  return isBinary(start) ? undefined : (piece) => piece.toString("latin1");
}
