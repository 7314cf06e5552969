import { hash } from "node:crypto";
import { change, type DecodedChange, ImmutableString, init, save } from "@automerge/automerge";

export const DOCUMENT_FORMAT = 1;
const MAX_SEGMENT_OPS = 1000;
const MAX_SEGMENT_BYTES = 1024 * 1024;

/** A session's root document, or one of its segments. A peer can put anything anywhere, so nothing is assumed. */
export interface LogDocument {
  format?: unknown;
  ops?: unknown;
  segments?: unknown;
}

/** Every container is made with its document: two peers that each create one key would hide each other's. */
export function newSegment(): LogDocument {
  return { format: DOCUMENT_FORMAT, ops: [] };
}

/**
 * A new root document's id and saved content. Both follow from the session's first op, so that copies of a home that
 * had not made the document yet still make the same one.
 */
export function newRoot(first: string): { id: Uint8Array; content: Uint8Array } {
  const seed = hash("sha256", `root document ${first}`);
  const document = change(init<LogDocument>({ actor: seed.slice(32) }), { time: 0 }, (root) => {
    Object.assign(root, newSegment(), { segments: [] });
  });
  const id = Buffer.from(seed.slice(0, 32), "hex");
  // automerge-repo's ids are random UUIDs, which have these bits fixed.
  id.writeUInt8((id.readUInt8(6) & 0x0f) | 0x40, 6);
  id.writeUInt8((id.readUInt8(8) & 0x3f) | 0x80, 8);
  return { id, content: save(document) };
}

/** How many of `texts` fit before the log must continue in a new segment. */
export function roomFor({ ops }: LogDocument, texts: readonly string[]): number {
  if (!Array.isArray(ops)) return 0;
  let bytes = ops.reduce((sum: number, op: unknown) => sum + (op instanceof ImmutableString ? op.val.length : 0), 0);
  let room = 0;
  for (const text of texts) {
    if (ops.length + room >= MAX_SEGMENT_OPS || bytes >= MAX_SEGMENT_BYTES) break;
    bytes += text.length;
    room++;
  }
  return room;
}

/** One push of a whole batch is many times faster than a loop. */
export function pushOps(document: LogDocument, texts: readonly string[]): void {
  (document.ops as ImmutableString[]).push(...texts.map((text) => new ImmutableString(text)));
}

/** The URL is a plain string, so that a stock client can hand it straight to `repo.find`. */
export function pushSegment(root: LogDocument, url: string): void {
  if (!Array.isArray(root.segments)) root.segments = [];
  (root.segments as string[]).push(url);
}

/** What some changes to a document add to the log. */
export interface Insertions {
  ops: string[];
  segments: string[];
  /** How many times they delete or overwrite something, which the log ignores. */
  erasures: number;
}

/** The log is every entry ever inserted, so it is read from changes and never from the visible lists. */
export function insertionsOf(changes: Iterable<DecodedChange>): Insertions {
  const found: Insertions = { ops: [], segments: [], erasures: 0 };
  for (const change of changes) {
    const entries: string[][] = [];
    // A plain string arrives as a text object, then its characters.
    const texts = new Map<string, string[]>();
    for (const [index, op] of change.ops.entries()) {
      const inserts = "insert" in op && op.insert === true;
      if (op.pred.length > 0) found.erasures++;
      else if (op.action === "makeText") {
        const characters: string[] = [];
        texts.set(`${change.startOp + index}@${change.actor}`, characters);
        if (inserts) entries.push(characters);
      } else if (inserts) {
        const value = typeof op.value === "string" ? op.value : "";
        const text = texts.get(op.obj);
        if (text) text.push(value);
        else entries.push([value]);
      }
    }
    for (const characters of entries) addEntry(found, characters.join(""));
  }
  return found;
}

/** An entry is told by its text, whichever list it is in. */
export function addEntry({ ops, segments }: Insertions, entry: string): void {
  (entry.startsWith("automerge:") ? segments : ops).push(entry);
}
