import type { Folder } from "@respool/checkout";
import { type Action, CLAIMS_BRANCH, type OpId, type Point, RespoolError, resolveRef } from "@respool/model";
import type { CheckoutRow, Log } from "@respool/store";
import type { Engine } from "./engine.ts";
import { writeOwnOp } from "./secrets/write-own-op.ts";

/** Where a request acts: one branch of a session, through one of its checkouts or through none. */
export class Scope {
  readonly engine: Engine;
  readonly log: Log;
  /** The checkout's folder. */
  readonly at: { id: string; dir: string } | null;

  readonly #branch: string;

  constructor(engine: Engine, log: Log, branch: string, at: { id: string; dir: string } | null) {
    this.engine = engine;
    this.log = log;
    this.#branch = branch;
    this.at = at;
  }

  /** A checkout may be switched while a request waits its turn, so this is read afresh. */
  get branch(): string {
    return this.checkout?.branch ?? this.#branch;
  }

  /** Another branch of the session, through no checkout. */
  on(branch: string): Scope {
    return new Scope(this.engine, this.log, branch, null);
  }

  /** The checkout's stored state, as of now. */
  get checkout(): CheckoutRow | undefined {
    return this.at ? this.engine.store.folders.checkout(this.log.id, this.at.id) : undefined;
  }

  /** The current point. */
  get head(): Point {
    return this.log.history.point(this.checkout?.head ?? this.#requireBranch(this.branch));
  }

  resolve(ref = "HEAD"): Point {
    const { history, index } = this.log;
    const names = {
      head: () => this.head.id,
      branch: (name: string) => (isLive(this.log, name) ? this.#branchPoint(name) : undefined),
      label: (name: string) => index.withLabel(name),
      withPrefix: (prefix: string) => index.withPrefix(prefix),
    };
    // The store would look up only what comes before a NUL.
    return history.point(resolveRef(history, names, ref.replaceAll("\0", "\ufffd")));
  }

  requireHead(expected: OpId | undefined): void {
    const { id } = this.head;
    if (expected === undefined || expected === id) return;
    const message = `The head is ${id.slice(0, 12)}, not ${expected.slice(0, 12)}.`;
    throw new RespoolError("HEAD_MOVED", message, "Read the log again, and decide afresh. Nothing was changed.");
  }

  /** Runs `task` while nothing else works in the checkout's folder. Without a checkout, turns are taken by session. */
  exclusive<T>(task: (folder: Folder | null) => Promise<T>): Promise<T> {
    const inTurn = (folder: Folder | null): Promise<T> => {
      this.log.requireUnremoved();
      if (folder && folder.id !== this.at?.id && this.checkout) {
        const message = `The checkout was taken from ${folder.dir} while this waited.`;
        throw new RespoolError("FOLDER_MOVED", message, "Run the command again. Nothing was changed.");
      }
      return task(folder);
    };
    return this.at
      ? this.engine.folders.use(this.at.dir, inTurn)
      : this.engine.turns.run(this.log.id, () => inTurn(null));
  }

  /** Appends an op at the head. A message that is made of `sources` keeps their secrets. Call in a transaction. */
  add(author: string, action: Action, sources?: readonly OpId[]): Point {
    return this.addAfter(this.head.id, author, action, sources);
  }

  /** Appends an op after `parent`, which is the head unless the op starts a branch. Call in a transaction. */
  addAfter(parent: OpId, author: string, action: Action, sources?: readonly OpId[]): Point {
    const { store, clock } = this.engine;
    const checkout = this.checkout;
    const header = { parents: [parent], branch: checkout?.branch ?? this.#branch, author, time: clock() };
    const point = this.log.append(writeOwnOp(this.engine, this.log, header, action, sources));
    if (checkout) store.folders.putCheckout({ ...checkout, head: point.id });
    return point;
  }

  /** Whether the branch has ops that the checkout has not taken in. */
  get isBehind(): boolean {
    const head = this.checkout?.head;
    const heads = this.log.branch(this.branch)?.heads ?? [];
    if (head === undefined || `${heads}` === head) return false;
    if (heads.length < 2 || `${heads}` !== `${this.log.history.point(head).parents}`) return true;
    // The join of the same heads changes with what is withheld or purged.
    return !this.log.claims.isEmpty && this.tip.id !== head;
  }

  /** The point of the whole branch, which a checkout may not have reached yet. */
  get tip(): Point {
    return this.log.history.point(this.#requireBranch(this.branch));
  }

  /** A branch's one head, or the join of its heads, which is kept as a draft. */
  #branchPoint(name: string): OpId | undefined {
    const { log, engine } = this;
    const heads = log.branch(name)?.heads ?? [];
    if (heads.length < 2) return heads[0];
    return engine.store.transaction(() => log.join(name, heads)).id;
  }

  #requireBranch(name: string): OpId {
    const head = this.#branchPoint(name);
    if (head) return head;
    throw unknownBranch(name);
  }
}

/** A branch is deleted while all its heads say so. */
export function isLive(log: Log, name: string): boolean {
  const deletes = (id: OpId): boolean => {
    const { kind, parents } = log.history.point(id);
    return kind === "branch.joined" ? parents.every(deletes) : kind === "branch.deleted";
  };
  return name !== CLAIMS_BRANCH && !(log.branch(name)?.heads ?? []).every(deletes);
}

export function unknownBranch(name: string): RespoolError {
  const hint = "`respool branch` lists them.";
  return new RespoolError("UNKNOWN_BRANCH", `The session has no branch "${name}".`, hint, { subject: name });
}
