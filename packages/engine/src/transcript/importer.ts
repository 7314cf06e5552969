import {
  type Action,
  type ChatEntry,
  diffChats,
  type Effect,
  entriesOf,
  type Objects,
  type OpId,
  type Point,
  present,
  stateEffect,
  writeOp,
} from "@respool/model";
import type { Work } from "@respool/store";
import { type Piece, START, type Transcript } from "@respool/transcripts";
import { withImagesApart } from "../images-apart.ts";
import { isLive, type Scope } from "../scope.ts";

/**
 * Adds a transcript's pieces to a session, leaving out those that it has. An op's `imported` is its piece's key. On an
 * op that only says where a branch stands, it is the key of that place, a slash and more.
 */
export class Importer {
  /** How many messages and summaries were new. */
  added = 0;
  readonly warnings: string[] = [];
  readonly #scope: Scope;
  readonly #author: string;
  readonly #objects: Objects;
  readonly #ops = new Map<string, OpId>();
  readonly #imported = new Set<OpId>();
  /** The key at which imports have left each branch. */
  readonly #places = new Map<string, string>();

  constructor(scope: Scope, author: string) {
    this.#scope = scope;
    this.#author = author;
    this.#objects = withImagesApart(scope.engine.store.objects);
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
    return this.#ops.has(key);
  }

  /** Call in a transaction. */
  add(piece: Piece, { format, keys }: Transcript): void {
    const { key: imported, branch } = piece;
    const place = this.#places.get(branch) ?? START;
    // An older copy of the file must not take a branch back.
    if (this.has(piece) || (piece.kind === "end" && place !== START && !keys.has(place))) return;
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

  /** The tip of a branch, once it stands at `key`. Work that was done there since the last import stays before what is new. */
  #standAt(branch: string, key: string, time: number | undefined): Point {
    const { log } = this.#scope;
    const tip = (): Point => this.#scope.on(branch).tip;
    if (isLive(log, branch) && this.#places.get(branch) === key) return tip();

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
    const point = log.append(writeOp(this.#objects, header, action));
    this.#note(imported, point);
    const { checkout } = this.#scope;
    if (checkout?.branch === branch && checkout.head === parent.id)
      engine.store.folders.putCheckout({ ...checkout, head: point.id });
  }

  #note(imported: string, { id, branch, parents }: Point): void {
    this.#ops.set(parents.length === 0 ? START : imported, id);
    this.#places.set(branch, imported.split("/")[0] ?? imported);
    this.#imported.add(id);
  }

  #point(key: string): Point {
    return this.#scope.log.history.point(present(this.#ops.get(key), `the imported message ${key}`));
  }
}
