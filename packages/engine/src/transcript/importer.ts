import {
  type Action,
  type ChatEntry,
  diffChats,
  type Effect,
  entriesOf,
  type OpId,
  type Point,
  present,
  stateEffect,
} from "@respool/model";
import type { Work } from "@respool/store";
import { type Piece, START, type Transcript } from "@respool/transcripts";
import { isLive, type Scope } from "../scope.ts";
import { keyedImport } from "../secrets/import-keys.ts";
import { redact } from "../secrets/redact.ts";
import { writeOwnOp } from "../secrets/write-own-op.ts";

/**
 * Adds a transcript's pieces to a session, leaving out those that it has. An op's `imported` is its piece's key. On an
 * op that only says where a branch stands, it is the key of that place, a slash and more. From a session's first secret on,
 * ops have their keys keyed, so here all keys are compared in that form.
 */
export class Importer {
  /** How many messages and summaries were new. */
  added = 0;
  readonly warnings: string[] = [];
  readonly #scope: Scope;
  readonly #author: string;
  readonly #ops = new Map<string, OpId>();
  readonly #imported = new Set<OpId>();
  /** The key at which imports have left each branch. */
  readonly #places = new Map<string, string>();
  readonly #keysOf = new WeakMap<Transcript, Set<string>>();
  readonly #branches = new Map<string, string>();

  constructor(scope: Scope, author: string) {
    this.#scope = scope;
    this.#author = author;
  }

  /** Learns what earlier imports added. */
  async recall(work: Work): Promise<void> {
    const { history, index } = this.#scope.log;
    for (const id of index.all()) {
      const { body } = history.reading(id);
      if ("imported" in body && body.imported) this.#note(body.imported, history.point(id));
      await work.advance(0);
    }
  }

  has({ key }: Piece): boolean {
    return this.#ops.has(this.#keyed(key));
  }

  /** Call in a transaction. */
  add(piece: Piece, transcript: Transcript): void {
    if (this.has(piece)) return;
    const [imported, branch, format] = [piece.key, this.#branchOf(piece, transcript), transcript.format];
    const place = this.#places.get(branch) ?? START;
    // An older copy of the file must not take a branch back.
    if (piece.kind === "end" && place !== START && !this.#keysIn(transcript).has(place)) return;
    const tip = this.#standAt(branch, piece.after, piece.time);
    const append = (action: Action, author = format as string): void =>
      this.#append(tip, { branch, author, time: piece.time }, imported, action);

    switch (piece.kind) {
      case "message": {
        const body = { ...piece.message, imported };
        append({ kind: "message.appended", body }, body.role === "user" ? this.#author : format);
        this.added++;
        return;
      }
      case "summary":
        append({
          kind: "context.compacted",
          body: { ...this.#compaction(tip, piece.keeps), message: piece.message, imported },
        });
        this.added++;
        return;
      case "back":
        append({ kind: "session.rewound", body: { ...this.#moveTo(tip, piece.to), native: piece.native, imported } });
        return;
      case "end":
        append({ kind: "transcript.imported", body: { format, native: piece.native, imported } }, this.#author);
    }
  }

  #keyed(key: string): string {
    return keyedImport(this.#scope.engine.store.secrets, key);
  }

  #keysIn(transcript: Transcript): Set<string> {
    const keys = this.#keysOf.get(transcript) ?? new Set([...transcript.keys].map((key) => this.#keyed(key)));
    this.#keysOf.set(transcript, keys);
    return keys;
  }

  /** A fork's name ends with the start of a key, and so must be keyed if that would be. */
  #branchOf(piece: Piece, { keys }: Transcript): string {
    const { engine, log } = this.#scope;
    const choose = (): string => {
      const [, stem, start] = /^(.*[/-])([0-9a-f]{8})$/.exec(piece.branch) ?? [];
      if (!start || log.branch(piece.branch)) return piece.branch;
      const mayTell =
        engine.store.secrets.hasAny(log.id) || ("message" in piece && redact(engine, log.id, piece.message));
      return mayTell && [...keys].some((key) => key.startsWith(start))
        ? stem + this.#keyed(start).slice(1, 9)
        : piece.branch;
    };
    const branch = this.#branches.get(piece.branch) ?? choose();
    this.#branches.set(piece.branch, branch);
    return branch;
  }

  /** The tip of a branch, once it stands at `key`. Work that was done there since the last import stays before what is new. */
  #standAt(branch: string, key: string, time: number | undefined): Point {
    const { log } = this.#scope;
    const tip = (): Point => this.#scope.on(branch).tip;
    if (isLive(log, branch) && this.#places.get(branch) === this.#keyed(key)) return tip();

    const [header, imported] = [{ branch, author: this.#author, time }, `${key}/moved`];
    if (!log.branch(branch)?.heads.length) {
      this.#append(this.#point(key), header, imported, { kind: "branch.created", body: { imported } });
      return tip();
    }
    const from = tip();
    const { only, ...move } = this.#moveTo(from, key);
    if (move.removed?.some(({ message }) => !this.#imported.has(message))) {
      const left = from.id.slice(0, 12);
      this.warnings.push(`The transcript went another way, and ${branch} followed. What it held is at ${left}.`);
    }
    const action: Action = isLive(log, branch)
      ? { kind: "session.rewound", body: { ...move, only, imported } }
      : { kind: "branch.created", body: { ...move, imported } };
    this.#append(from, header, imported, action);
    return tip();
  }

  #moveTo(from: Point, key: string): Effect & { to: OpId; only: "chat" } {
    const to = this.#point(key);
    return { to: to.id, only: "chat", ...stateEffect(diffChats(this.#scope.log.history, from.chat, to.chat), []) };
  }

  /** An agent's summary comes first, at the root position. It may keep messages that an earlier one had removed. */
  #compaction(tip: Point, keeps: readonly string[]): Effect {
    const kept = new Set(keeps.map((key) => this.#point(key).id));
    const removed = this.#entries(tip).filter(({ message }) => !kept.delete(message) && this.#imported.has(message));
    const added = [{ position: this.#point(START).id }, ...[...kept].map((message) => ({ message }))];
    return { ...stateEffect({ added: [], removed }, []), added };
  }

  #entries({ chat }: Point): ChatEntry[] {
    return [...entriesOf(this.#scope.log.history, chat)].reverse();
  }

  #append(
    parent: Point,
    { branch, author, time }: { branch: string; author: string; time: number | undefined },
    imported: string,
    action: Action,
  ): void {
    const { log, engine } = this.#scope;
    const header = { parents: [parent.id], branch, author, time: time ?? engine.clock() };
    const point = log.append(writeOwnOp(engine, log, header, action));
    this.#note(imported, point);
    const { checkout } = this.#scope;
    if (checkout?.branch === branch && checkout.head === parent.id)
      engine.store.folders.putCheckout({ ...checkout, head: point.id });
  }

  #note(imported: string, { id, branch, parents }: Point): void {
    const key = parents.length === 0 ? START : this.#keyed(imported);
    this.#ops.set(key, id);
    this.#places.set(branch, key.split("/")[0] ?? key);
    this.#imported.add(id);
  }

  #point(key: string): Point {
    return this.#scope.log.history.point(present(this.#ops.get(this.#keyed(key)), `the imported message ${key}`));
  }
}
