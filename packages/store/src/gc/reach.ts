import {
  bodyObjectOf,
  childPath,
  decodeNode,
  EMPTY_TREE,
  type Hash,
  MissingObject,
  type Op,
  type OpId,
  objectsOfEntry,
  parseOp,
  type TreeNode,
} from "@respool/model";
import type { Log } from "../log.ts";
import { CHUNKED, unpackHashes } from "../object-codec.ts";
import { damaged, isLoss } from "../object-reader.ts";
import type { Store } from "../store.ts";

const PAGE = 100;
const HASHES = /[0-9a-f]{64}/g;
/** A valid op of these kinds names no object but its body, and what its own tree or its parent's holds. */
const PLAIN_KINDS = new Set(["message.appended", "file.patched", "snapshot.taken"]);
/** Anything larger is taken for a file unread. */
const MAX_GUESSED_NODE = 1024 * 1024;
/** No checkout has a longer one. It bounds the depth of what only looks like a tree. */
const MAX_GUESSED_PATH = 4096;

const HAS_OPS = `SELECT 1 FROM journal WHERE session = ?1
  UNION ALL SELECT 1 FROM documents WHERE session = ?1 AND heads != '' AND NOT unread`;

/** Where an object was first met. */
export interface Place {
  kind: "node" | "body" | "file";
  /** The same for the versions of one thing, such as its path. */
  family: string;
}

/** Work in small steps, for `paced`. */
type Steps = Generator<void>;

/** The objects that some roots reach. Nothing is walked twice, so it can be brought up to date cheaply. */
export class Reach {
  /** Those that the store has, pages and chunks included, oldest first. */
  readonly found = new Map<Hash, Place>();
  /** What is needed and missing or unreadable. If there is any, `found` may lack objects that are needed. */
  readonly problems: string[] = [];
  onFound: ((hash: Hash) => void) | undefined;
  readonly #store: Store;
  /** A file may have the same bytes as a node, so being found does not say that it was opened. */
  readonly #opened = new Set<Hash>([EMPTY_TREE]);
  readonly #lacking = new Set<string>();
  readonly #pageSizes = new Map<Hash, number>();
  readonly #lastSeqs = new Map<string, number>();
  /** Purged content, which no point keeps. Its parts stay only for another file's sake. */
  readonly #erasing: ReadonlyMap<Hash, boolean>;

  constructor(store: Store) {
    this.#store = store;
    this.#erasing = store.objects.absences.erasing();
  }

  /** All of a session. Ops only move from waiting or being drafts into the log, so those are noted first. */
  *session(log: Log): Steps {
    const { database } = this.#store;
    const drafts = database.column<OpId>("SELECT id FROM drafts WHERE session = ?", log.id);
    const waiting: string[] = [];
    const sql = `SELECT id, text FROM waiting WHERE session = (SELECT key FROM sessions WHERE id = ?) AND id > ?
      ORDER BY id LIMIT ${PAGE}`;
    for (let after: OpId | undefined = ""; after !== undefined; yield) {
      const rows: { id: OpId; text: string }[] = database.all(sql, log.id, after);
      for (const { text } of rows) waiting.push(text);
      after = rows.at(-1)?.id;
    }
    if (waiting.length === 0 && !log.index.last() && database.get(HAS_OPS, log.id)) this.#reportIndex(log);
    this.#requireIndexed(log, log.heads());
    yield* this.ops(log);
    for (const id of drafts) yield* this.#op(log, id);
    for (const text of waiting) {
      const op = parseOp(text);
      if ("id" in op) yield* this.#named(op);
    }
    for (const hash of log.holdings.all())
      if (!this.#erasing.has(hash)) yield* this.#content(hash, unplaced(hash), false);
  }

  /** A session's ops, from where the last call stopped. */
  *ops(log: Log): Steps {
    for (;;) {
      const page = log.index.after(this.#lastSeqs.get(log.id) ?? 0, PAGE);
      if (page.length === 0) return;
      for (const { seq, id } of page) {
        yield* this.#op(log, id);
        this.#lastSeqs.set(log.id, seq);
      }
    }
  }

  *tree(hash: Hash, path = "", shard = "", isNeeded = true): Steps {
    if (this.#opened.has(hash) || (!isNeeded && path.length + shard.length > MAX_GUESSED_PATH)) return;
    yield* this.#content(hash, { kind: "node", family: `${path}/${shard}` }, isNeeded);
    const node = this.found.has(hash) ? this.#read(hash, isNeeded, () => this.#node(hash)) : undefined;
    if (!node) return;
    this.#opened.add(hash);
    if ("shards" in node) {
      for (const [index, child] of node.shards.entries())
        if (child) yield* this.tree(child.hash, path, `${shard}/${index}`, isNeeded);
      return;
    }
    for (const [name, child] of node.children) {
      if (child.type === "tree") {
        if (!this.#opened.has(child.hash)) yield* this.tree(child.hash, childPath(path, name), "", isNeeded);
      } else if (child.type !== "file" || child.conflict || !this.found.has(child.hash)) {
        const file = childPath(path, name);
        for (const content of objectsOfEntry(child))
          if (!this.#erasing.get(content)) yield* this.#content(content, { kind: "file", family: file }, isNeeded);
      }
    }
  }

  /** A hash that may name anything, or nothing. */
  *guess(hash: Hash): Steps {
    if (this.#opened.has(hash) || this.#erasing.get(hash)) return;
    const size = this.#store.objects.describe(hash)?.size;
    if (size === undefined) return;
    const isKnown = this.found.has(hash);
    yield* this.#content(hash, unplaced(hash), false);
    if (!isKnown && size <= MAX_GUESSED_NODE) yield* this.tree(hash, "", "", false);
  }

  /** Whatever looks like a hash in `text`. */
  *guessIn(text: string): Steps {
    for (const [hash] of text.matchAll(HASHES)) {
      // A slice would keep the whole text in memory.
      yield* this.guess(Buffer.from(hash, "hex").toString("hex"));
      yield;
    }
  }

  *#op(log: Log, id: OpId): Steps {
    const [op, { tree, problem }] = [log.history.op(id), log.history.point(id)];
    this.#requireIndexed(log, op.parents);
    yield* this.tree(tree);
    const body = bodyObjectOf(op);
    if (body) yield* this.#content(body, { kind: "body", family: op.kind }, problem === null);
    if (problem !== null || !PLAIN_KINDS.has(op.kind)) yield* this.#named(op);
    yield;
  }

  /** For an op that this version may not understand: every object that its text or its body could be naming. */
  *#named(op: Op): Steps {
    yield* this.guessIn(op.text);
    const body = bodyObjectOf(op);
    if (!body || !this.found.has(body)) return;
    const pieces = this.#store.objects.stream(body);
    try {
      for (let tail = ""; ; ) {
        const piece = this.#read(body, true, () => pieces.next());
        if (!piece || piece.done) return;
        const text = tail + piece.value.toString("latin1");
        yield* this.guessIn(text);
        tail = text.slice(-63);
      }
    } finally {
      pieces.return(undefined);
    }
  }

  /** An object with its parts. A part's family is named by the part before it, which an edit mostly leaves alone. */
  *#content(hash: Hash, place: Place, isNeeded: boolean): Steps {
    const { objects } = this.#store;
    yield;
    if (this.found.has(hash)) return;
    const described = objects.describe(hash);
    if (!described) {
      if (isNeeded && !(place.kind === "file" && objects.absence(hash))) this.#report(hash, new MissingObject(hash));
      return;
    }
    this.found.set(hash, place);
    this.onFound?.(hash);
    if (described.encoding !== CHUNKED) return;
    let size = 0;
    let [lastPage, lastChunk] = [`pages of ${place.family}`, `chunks of ${place.family}`];
    for (const page of this.#read(hash, isNeeded, () => unpackHashes(objects.encoded(hash).data)) ?? []) {
      yield* this.#content(page, { kind: place.kind, family: lastPage }, isNeeded);
      lastPage = page;
      const chunks = this.#read(page, isNeeded, () => unpackHashes(objects.get(page))) ?? [];
      for (const chunk of chunks) {
        if (!this.found.has(chunk)) yield* this.#content(chunk, { kind: place.kind, family: lastChunk }, isNeeded);
        lastChunk = chunk;
      }
      size += this.#sizeOfPage(page, chunks);
    }
    // No hash covers a list, and the chunks that it has lost would be dropped.
    if (isNeeded && size !== described.size) this.#report(hash, damaged(hash));
  }

  #sizeOfPage(page: Hash, chunks: readonly Hash[]): number {
    const { objects } = this.#store;
    const size =
      this.#pageSizes.get(page) ?? chunks.reduce((sum, hash) => sum + (objects.describe(hash)?.size ?? 0), 0);
    this.#pageSizes.set(page, size);
    return size;
  }

  /** The index is only derived. Ops that it has lost can be brought back, as long as their objects are there. */
  #requireIndexed(log: Log, ops: readonly OpId[]): void {
    if (!ops.every((id) => log.history.findPoint(id))) this.#reportIndex(log);
  }

  #reportIndex({ id }: Log): void {
    this.#report(id, new Error(`The index of session ${id} lacks ops. Run \`respool verify --repair\`.`));
  }

  /** Read past the cache of nodes, which belongs to the work that people wait for. */
  #node(hash: Hash): TreeNode {
    return decodeNode(hash, this.#store.objects.get(hash));
  }

  #read<T>(hash: Hash, isNeeded: boolean, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!isLoss(error)) throw error;
      if (isNeeded) this.#report(hash, error);
      return undefined;
    }
  }

  #report(subject: string, { message }: Error): void {
    if (!this.#lacking.has(subject)) this.problems.push(message);
    this.#lacking.add(subject);
  }
}

export function unplaced(hash: Hash): Place {
  return { kind: "file", family: hash };
}
