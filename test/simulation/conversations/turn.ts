import assert from "node:assert/strict";
import { branches, type Call, locate, type Scope } from "@respool/engine";
import { type Block, messageIn, type OpId } from "@respool/model";
import type { Random } from "../../support/random.ts";
import type { Author } from "../author.ts";
import { without } from "../ledger.ts";
import type { Session, View } from "./session.ts";

/** Something that an author may do. It calls a use case, and checks the outcome against what the manual promises. */
export interface Action {
  /** How often it is chosen, against the others. Each run scales it at random. */
  weight: number;
  /** The errors with which it may refuse, writing nothing. */
  refusals?: string[];
  run(turn: Turn): void | Promise<void>;
}

/** Messages `[start, end)` of a conversation, and how a user names them. */
export interface Range {
  start: number;
  end: number;
  text: string;
}

/** One author about to act: on the branch that they have switched to, or on another as with `--branch`. */
export class Turn {
  readonly session: Session;
  readonly random: Random;
  readonly author: Author;
  readonly call: Call;
  readonly scope: Scope;
  before: View;

  constructor(session: Session, author: Author, on?: string) {
    const { scope, log, call } = author.replica;
    this.session = session;
    this.random = session.random;
    this.author = author;
    this.call = call;
    const branch = this.random.chance(25) ? this.anyBranch() : undefined;
    this.scope = on ? scope.on(on) : locate(scope.engine, log.id, { branch }, "move");
    this.before = this.look();
  }

  /** The point at a ref, which may be a join made just now. */
  look(ref = "HEAD"): View {
    return this.session.see(this.author.replica, this.scope.resolve(ref).id);
  }

  /** A live branch other than `not`, if there is one. Listing them joins their heads, so the joins are checked too. */
  anyBranch(not?: string): string {
    const { replica } = this.author;
    const all = branches(replica.scope).branches;
    for (const { head } of all) this.session.see(replica, head);
    return this.random.pick(all.filter(({ name }) => name !== not))?.name ?? "main";
  }

  /** Any op that has arrived, on any branch, even one in the middle of a rebase. More often a recent one. */
  anyPoint(): View {
    const ops = this.author.replica.ops();
    return this.look(this.random.pick(this.random.chance(70) ? ops.slice(-8) : ops));
  }

  anyRange({ refs }: View): Range | undefined {
    if (refs.length === 0) return undefined;
    const start = this.random.int(refs.length);
    const end = Math.min(refs.length, start + 1 + this.random.int(3));
    return { start, end, text: `${refs[start - 1] ?? ""}..${refs[end - 1]}` };
  }

  blocksOf(message: OpId): Block[] {
    return messageIn(this.scope.log.history.reading(message))?.content ?? [];
  }

  /** Takes in the action that ended in `op`. It may have removed only the messages of `mayRemove`. */
  did(op: OpId, { mayRemove = [], source }: { mayRemove?: readonly OpId[]; source?: OpId } = {}): View {
    const { session, before } = this;
    const after = session.see(this.author.replica, op, source);
    if (op !== before.id) session.starts.set(op, before);
    const removed = without(before.chat, after.chat);
    assert.deepEqual(without(removed, mayRemove), [], "an action removed a message that it was not meant to");
    for (const message of removed) session.removers.set(message, [...(session.removers.get(message) ?? []), op]);
    return after;
  }
}
