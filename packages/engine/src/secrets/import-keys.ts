import type { Secrets } from "@respool/store";
import { START } from "@respool/transcripts";

const MARK = "k";

/**
 * An import's key, hashed again with the home's. A plain key is a hash of the conversation so far, so from the first
 * secret on it would let a peer test guesses. Each part between slashes stays a part, and a keyed key stays as it is.
 */
export function keyedImport(secrets: Secrets, key: string): string {
  const keyed = (part: string): string =>
    part === START || part.startsWith(MARK) ? part : MARK + secrets.keyed(`import ${part}`).slice(0, 31);
  return key.split("/").map(keyed).join("/");
}
