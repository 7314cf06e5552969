import assert from "node:assert/strict";
import { type Call, locate, type Scope } from "@respool/engine";
import {
  bodyObjectOf,
  type Change,
  EMPTY_TREE,
  MemoryObjects,
  messagesOf,
  type Op,
  type OpId,
  objectsOfEntry,
  rawBodyOf,
  type Version,
  writeOp,
} from "@respool/model";
import { type Lacks, type Log, type Store, sessionIdOf, Work } from "@respool/store";
import type { Machine } from "./machines.ts";

/** A file as its user sees it. */
export interface File {
  path: string;
  text: string;
  mode: number;
  /** How many sides its conflict has, or 0. */
  sides: number;
  /** The other sides of a conflict that has no markers. */
  unshown: string;
}

/** The first op of a session that depends only on `nonce`, so that a seed gives the same ids every time. */
export function firstOp(nonce: string): Op {
  const header = { parents: [], branch: "main", author: "founder", time: 0 };
  return writeOp(new MemoryObjects(), header, { kind: "session.started", body: { tree: EMPTY_TREE, nonce } });
}

/** One author's copy of a session, with no folder. The simulation stands in for its network. */
export class Replica {
  readonly clock: Machine["clock"];
  readonly store: Store;
  readonly log: Log;
  readonly scope: Scope;
  readonly call: Call;
  readonly #ops: OpId[] = [];
  readonly #texts = new Map<OpId, string>();
  #seq = 0;

  constructor({ engine, clock }: Machine, author: string, first: Op) {
    this.clock = clock;
    this.store = engine.store;
    this.log = this.store.transaction(() => this.store.sessions.create(sessionIdOf(first.id)));
    this.receive([first.text]);
    this.scope = locate(engine, this.log.id, {}, "move");
    this.call = { author, work: new Work() };
  }

  /** The ops in its log, in the order that they came. */
  ops(): readonly OpId[] {
    for (const { seq, id } of this.log.index.after(this.#seq, -1)) {
      this.#ops.push(id);
      this.#seq = seq;
    }
    return this.#ops;
  }

  textOf(id: OpId): string {
    const text = this.#texts.get(id) ?? this.log.history.op(id).text;
    this.#texts.set(id, text);
    return text;
  }

  receive(texts: string[]): void {
    const problems = this.store.transaction(() => this.log.receive(texts, this.#lacks));
    assert.deepEqual(problems, [], "an op was invalid");
  }

  /** Copies from `peer` the objects that ops here wait for, as far as it has them. */
  fetchFrom(peer: Replica): void {
    const [ours, theirs] = [this.store.objects, peer.store.objects];
    for (;;) {
      const wanted = [...this.log.waitingForObjects()].filter(({ needs }) => theirs.has(needs));
      if (wanted.length === 0) return;
      for (const { needs } of wanted) ours.put(theirs.get(needs));
      const problems = this.store.transaction(() =>
        this.log.receive(
          wanted.flatMap(({ id }) => this.log.stopWaiting(id)),
          this.#lacks,
        ),
      );
      assert.deepEqual(problems, [], "an op was invalid");
    }
  }

  /** What `sync` does before it exchanges ops. */
  publish(): void {
    this.store.transaction(() => this.log.publish(this.scope.head.id));
  }

  chatAt(id: OpId): OpId[] {
    const { history } = this.log;
    return [...messagesOf(history, history.point(id).chat)].reverse();
  }

  filesAt(id: OpId): File[] {
    return [...this.store.trees.entries(this.log.history.point(id).tree)].map(([path, entry]) => {
      assert(entry.type === "file");
      const read = (version: Version | null): string =>
        version?.type === "file" ? this.store.objects.get(version.hash).toString() : "";
      const [text, sides] = [read(entry), entry.conflict?.sides ?? []];
      const unshown = text.includes("<<<<<<<") ? "" : sides.slice(1).map(read).join("");
      return { path, text, mode: entry.mode, sides: sides.length, unshown };
    });
  }

  readonly #lacks: Lacks = (op) => {
    const { objects } = this.store;
    const body = bodyObjectOf(op);
    if (body && !objects.has(body)) return body;
    const { changes = [] } = rawBodyOf(objects, op) as { changes?: Change[] };
    return changes.flatMap(({ after }) => objectsOfEntry(after)).find((hash) => !objects.has(hash));
  };
}
