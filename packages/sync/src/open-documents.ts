import {
  change,
  type DecodedChange,
  type Doc,
  decodeChange,
  decodeSyncMessage,
  free,
  from,
  generateSyncMessage,
  getChangesSince,
  getHeads,
  getMissingDeps,
  hasHeads,
  init,
  initSyncState,
  load,
  loadIncremental,
  receiveSyncMessage,
  type SyncState,
  save,
  saveSince,
} from "@automerge/automerge";
import {
  type BinaryDocumentId,
  generateAutomergeUrl,
  interpretAsDocumentId,
  isValidAutomergeUrl,
  parseAutomergeUrl,
} from "@automerge/automerge-repo";
import { messageOf } from "@respool/model/errors";
import { LIMITS } from "@respool/model/limits";
import {
  type Insertions,
  insertionsOf,
  type LogDocument,
  newRoot,
  newSegment,
  pushOps,
  pushSegment,
  roomFor,
} from "./log-document.ts";
import { entriesOf, faithfulChanges, readSaved } from "./saved-document.ts";
import { withinLimits } from "./split-message.ts";
import { isTrap } from "./trap.ts";
import { Overweight, Weight } from "./weight.ts";

/** A document is saved whole again after this many pieces, since each one slows its loading. */
const MAX_PIECES = 500;

/** What to store of a document that has changed: all of it, or one more piece. */
export interface Piece {
  id: string;
  heads: string[];
  data: Uint8Array;
  isWhole: boolean;
}

/** What a peer's changes add to the log. A segment is a document's id, or null where its URL is malformed. */
export interface News extends Omit<Insertions, "segments"> {
  segments: (string | null)[];
}

export interface Changed {
  piece: Piece;
  news: News;
}

/** What came of a peer's sync message. */
export interface Received {
  state: SyncState;
  /** A read-only peer has made changes. */
  refused: boolean;
  /** Some changes wait for their past, in memory alone. */
  isHolding: boolean;
  changed?: Changed;
}

/** How far the exchange of one document with one peer has come. It has no `state` before the first message. */
export interface Progress {
  state: SyncState | undefined;
  readOnly: boolean;
}

interface Open {
  document: Doc<LogDocument>;
  /** The heads that the pieces given out so far add up to. */
  given: string[];
  pieces: number;
  wasFull: boolean;
  /** Bytes of changes that have come since none was missing. */
  heldBack: number;
}

/**
 * The Automerge documents that are in memory, on the thread that runs Automerge. It stores nothing: each change is given
 * back as a piece. Each document is loaded under a fresh actor id, so a copied home still merges.
 */
export class OpenDocuments {
  readonly #open = new Map<string, Open>();

  /**
   * With no bytes, it is a document that the log names, and of which nothing has arrived yet. False, with nothing
   * opened, if the bytes lack any of `heads`.
   */
  open(id: string, data: Uint8Array, pieces: number, heads: string[] = []): boolean {
    const document = data.length > 0 ? load<LogDocument>(data, { allowMissingChanges: true }) : init<LogDocument>();
    this.close(id);
    const isWhole = holds(document, heads);
    if (isWhole)
      this.#open.set(id, { document, given: getHeads(document), pieces, wasFull: isFull(document), heldBack: 0 });
    else free(document);
    return isWhole;
  }

  close(id: string): void {
    const open = this.#open.get(id);
    this.#open.delete(id);
    if (open) free(open.document);
  }

  /** Opens a new root document, and gives its id. */
  startRoot(first: string): string {
    const { id, content } = newRoot(first);
    return this.#start(interpretAsDocumentId(id as BinaryDocumentId), load(content));
  }

  /** Opens a new segment, and names it in the root. */
  startSegment(root: string): { id: string; root: Piece } {
    const url = generateAutomergeUrl();
    const open = this.#get(root);
    open.document = change(open.document, (document) => pushSegment(document, url));
    return { id: this.#start(interpretAsDocumentId(url), from({ ...newSegment() })), root: this.#pieceOf(root) };
  }

  /** Adds as many of `texts` as fit. `undefined` if none does. */
  push(id: string, texts: string[]): { count: number; piece: Piece } | undefined {
    const open = this.#get(id);
    const count = roomFor(open.document, texts);
    if (count === 0) return undefined;
    open.document = change(open.document, (document) => pushOps(document, texts.slice(0, count)));
    return { count, piece: this.#pieceOf(id) };
  }

  /** The document as one piece, which is compressed. */
  whole(id: string): Piece {
    return this.#pieceOf(id, true);
  }

  heads(id: string): string[] {
    return this.#get(id).given;
  }

  has(id: string, heads: string[]): boolean {
    return holds(this.#get(id).document, heads);
  }

  /** The ops that are not in the past of `heads`. A head that the document lacks counts for nothing. */
  opsSince(id: string, heads: string[]): string[] {
    const { document } = this.#get(id);
    const known = [...new Set(heads)].filter((head) => holds(document, [head]));
    return insertionsOf(getChangesSince(document, known).map(decodeChange)).ops;
  }

  /**
   * Takes in pieces that another process has stored. If they may be the past of changes that were held back, it gives
   * all that is new, to be stored.
   */
  absorb(id: string, data: Uint8Array, pieces: number): { heads: string[]; changed?: Changed } {
    const open = this.#get(id);
    open.document = loadIncremental(open.document, data);
    open.pieces += pieces;
    const heads = getHeads(open.document);
    if (open.heldBack > 0) {
      if (getMissingDeps(open.document, []).length === 0) open.heldBack = 0;
      return { heads, changed: this.#changed(id, faithfulChanges(open.document, open.given)) };
    }
    open.given = heads;
    open.wasFull ||= isFull(open.document);
    return { heads };
  }

  receive(id: string, progress: Progress, message: Uint8Array): Received {
    const open = this.#get(id);
    let state: SyncState;
    let refused: boolean;
    let changes: DecodedChange[];
    try {
      const arriving = new Weight().addMessage(message);
      refused = progress.readOnly && !hasHeads(open.document, decodeSyncMessage(message).heads);
      [open.document, state] = receiveSyncMessage(open.document, stateOf(progress), message);
      // Automerge holds back, in memory, each change whose past has not come.
      if (arriving > 0) open.heldBack = getMissingDeps(open.document, []).length > 0 ? open.heldBack + arriving : 0;
      if (open.heldBack > LIMITS.inflatedChanges) throw new Overweight("too many of its changes lack their past");
      changes = faithfulChanges(open.document, open.given);
    } catch (cause) {
      if (isTrap(cause)) throw cause;
      const what = cause instanceof Overweight ? "is over a limit" : "Automerge refuses";
      throw new TypeError(`it sent a sync message that ${what} (${messageOf(cause)})`);
    }
    return { state, refused, isHolding: open.heldBack > 0, changed: this.#changed(id, changes) };
  }

  /** What a peer is owed: nearly always one sync message, or none. */
  generate(id: string, progress: Progress): { state: SyncState; messages: Uint8Array[]; isEmpty: boolean } {
    const { document, given } = this.#get(id);
    const [state, message] = generateSyncMessage(document, stateOf(progress));
    return { state, messages: message ? withinLimits(document, message) : [], isEmpty: given.length === 0 };
  }

  /** Reads a peer's saved bytes, and opens nothing. `undefined` unless they are one whole document. */
  check(data: Uint8Array): { heads: string[]; news: News } | undefined {
    const saved = readSaved(data);
    return saved && { heads: saved.heads, news: newsOf(saved.insertions) };
  }

  /** Every entry ever inserted in a document. */
  entries(id: string): News {
    return newsOf(entriesOf(this.#get(id).document));
  }

  /** The id of the root document of the session that starts with this op. */
  rootOf(first: string): string {
    return interpretAsDocumentId(newRoot(first).id as BinaryDocumentId);
  }

  /** A document to stand in for a damaged one, from the `start` of that or from nothing. A root names all `segments`. */
  remake(id: string, start: Uint8Array | undefined, root?: { first: string; segments: string[] }): Piece {
    const saved = start ?? (root && newRoot(root.first).content);
    let document: Doc<LogDocument> = saved ? load(saved) : from({ ...newSegment() });
    const named = new Set(newsOf(entriesOf(document)).segments);
    for (const segment of root?.segments.filter((one) => !named.has(one)) ?? [])
      document = change(document, (draft) => pushSegment(draft, `automerge:${segment}`));
    const piece = this.#pieceOf(this.#start(id, document), true);
    this.close(id);
    return piece;
  }

  #start(id: string, document: Doc<LogDocument>): string {
    this.close(id);
    this.#open.set(id, { document, given: [], pieces: 0, wasFull: false, heldBack: 0 });
    return id;
  }

  #get(id: string): Open {
    const open = this.#open.get(id);
    if (!open) throw new Error(`The document ${id} is not open.`);
    return open;
  }

  #changed(id: string, changes: DecodedChange[]): Changed | undefined {
    return changes.length === 0 ? undefined : { piece: this.#pieceOf(id), news: newsOf(insertionsOf(changes)) };
  }

  #pieceOf(id: string, whole = false): Piece {
    const open = this.#get(id);
    const fills = !open.wasFull && isFull(open.document);
    // A whole document has the changes that are held back too, and nothing has read or checked those.
    const isWhole = whole || (open.heldBack === 0 && (fills || open.pieces === 0 || open.pieces >= MAX_PIECES));
    const data = isWhole ? save(open.document) : saveSince(open.document, open.given);
    open.given = getHeads(open.document);
    open.pieces = isWhole ? 1 : open.pieces + 1;
    open.wasFull ||= fills && isWhole;
    return { id, heads: open.given, data, isWhole };
  }
}

function holds(document: Doc<LogDocument>, heads: string[]): boolean {
  return heads.every((head) => /^[0-9a-f]{64}$/.test(head)) && hasHeads(document, heads);
}

function isFull(document: LogDocument): boolean {
  return Array.isArray(document.ops) && roomFor(document, [""]) === 0;
}

function stateOf({ state, readOnly }: Progress): SyncState {
  return state ?? initSyncState({ readOnly });
}

function newsOf({ segments, ...rest }: Insertions): News {
  const ids = segments.map((url) => (isValidAutomergeUrl(url) ? parseAutomergeUrl(url).documentId : null));
  return { ...rest, segments: ids };
}
