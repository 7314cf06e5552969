import { type Doc, decodeSyncMessage, encodeSyncMessage, getAllChanges } from "@automerge/automerge";
import { LIMITS } from "@respool/model/limits";
import { Overweight, Weight } from "./weight.ts";

/**
 * A sync message of ours, as messages that a peer will take. Changes that came one at a time can add up to more than
 * the limits. Then the document goes again a few changes at a time, and the peer passes over those that it has.
 */
export function withinLimits(document: Doc<unknown>, message: Uint8Array): Uint8Array[] {
  try {
    new Weight().addMessage(message);
    return [message];
  } catch (error) {
    if (!(error instanceof Overweight)) throw error;
  }
  const batches: Uint8Array[][] = [];
  let [bytes, rows] = [Number.POSITIVE_INFINITY, 0];
  for (const change of getAllChanges(document)) {
    const weight = new Weight().addChunks(change);
    [bytes, rows] = [bytes + weight.bytes, rows + weight.rows + 1];
    if (bytes > LIMITS.inflatedChanges / 4 || rows > LIMITS.changeRows / 4) {
      batches.push([]);
      [bytes, rows] = [weight.bytes, weight.rows];
    }
    batches.at(-1)?.push(change);
  }
  const decoded = decodeSyncMessage(message);
  return batches.map((changes) => encodeSyncMessage({ ...decoded, changes }));
}
