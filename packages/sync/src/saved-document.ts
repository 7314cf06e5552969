import {
  type DecodedChange,
  type Doc,
  decodeChange,
  free,
  getAllChanges,
  getChangesSince,
  getHeads,
  getMissingDeps,
  hasHeads,
  ImmutableString,
  load,
  save,
  stats,
} from "@automerge/automerge";
import { addEntry, type Insertions, insertionsOf, type LogDocument } from "./log-document.ts";
import { isTrap } from "./trap.ts";
import { Weight } from "./weight.ts";

/** A whole document as a peer saved it, checked and read. */
export interface SavedDocument {
  heads: string[];
  insertions: Insertions;
}

/**
 * Reads a peer's saved bytes. `undefined` unless Automerge takes every one of them and no change waits for another:
 * they are stored as they are, and a bad tail would hide all that is saved after it.
 */
export function readSaved(data: Uint8Array): SavedDocument | undefined {
  let document: Doc<LogDocument> | undefined;
  try {
    const { hasChanges } = new Weight().addChunks(data);
    document = load<LogDocument>(data);
    const heads = getHeads(document);
    if (heads.length === 0 || getMissingDeps(document, []).length > 0) return undefined;
    // Loading has checked a document that was saved whole.
    return { heads, insertions: hasChanges ? insertionsOf(faithfulChanges(document, [])) : entriesOf(document) };
  } catch (error) {
    if (isTrap(error)) throw error;
    return undefined;
  } finally {
    if (document) free(document);
  }
}

/**
 * A document's changes since some heads. Automerge keeps what a change does, and writes the change again when asked. One
 * that it would not have written so comes out with another hash, and the document can then be neither saved nor synced.
 */
export function faithfulChanges(document: Doc<LogDocument>, since: string[]): DecodedChange[] {
  const changes = getChangesSince(document, since).map(decodeChange);
  const hashes = changes.map(({ hash }) => hash);
  if (!hasHeads(document, hashes)) throw new TypeError("a change is not as Automerge writes it");
  // It also takes some operations, such as marks out of order, that make a document which it refuses to load.
  if (!changes.every(({ ops }) => ops.every(isPlain))) free(load(save(document), { allowMissingChanges: true }));
  return changes;
}

/** All that a log needs. */
function isPlain({ action, pred }: DecodedChange["ops"][number]): boolean {
  return pred.length === 0 && (action === "set" || action === "makeList" || action === "makeText");
}

/** Every entry ever inserted in a document. */
export function entriesOf(document: Doc<LogDocument>): Insertions {
  return untouchedEntries(document) ?? insertionsOf(getAllChanges(document).map(decodeChange));
}

/**
 * The entries of a segment in which every Automerge operation still shows: one for `format`, one for `ops`, and one for
 * each entry. Nothing in it was deleted or overwritten, so its changes need no decoding.
 */
function untouchedEntries(document: Doc<LogDocument>): Insertions | undefined {
  const { format, ops } = document;
  if (typeof format !== "number" || !Array.isArray(ops) || stats(document).numOps !== ops.length + 2) return undefined;
  if (!ops.every((entry: unknown) => entry instanceof ImmutableString)) return undefined;
  const found: Insertions = { ops: [], segments: [], erasures: 0 };
  for (const { val } of ops) addEntry(found, val);
  return found;
}
