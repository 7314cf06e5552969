import { childPath, decodeNode, EMPTY_TREE, type Hash, listed, objectsOfEntry } from "@respool/model";
import type { Store, Work } from "@respool/store";
import { lostPartsOf, type Rescue, readsBack, unlessLost } from "@respool/store/repair";
import type { Losses, Lost } from "../verify/losses.ts";
import { counted, short } from "../verify/problems.ts";

const MOST_NAMES = 3;

/** The search for a store's lost objects. A tree node that is found may name more. */
export class Search implements Rescue {
  readonly store: Store;
  readonly work: Work;
  readonly lost: Losses["lost"];
  readonly #needs: Losses["needs"];
  #added = 0;

  constructor(store: Store, work: Work, { lost, needs }: Pick<Losses, "lost" | "needs">) {
    this.store = store;
    this.work = work;
    this.lost = lost;
    this.#needs = needs;
  }

  wanted(): Iterable<Hash> {
    return this.lost.keys();
  }

  wants(hash: Hash): boolean {
    return this.lost.has(hash);
  }

  wantPart(hash: Hash): void {
    this.want(hash, { kind: "part", path: "" }, []);
  }

  want(hash: Hash, lost: Lost, sessions: readonly string[]): void {
    if (this.store.objects.absences.noted(hash) !== undefined) return;
    if (this.lost.add(hash, lost)) this.#added++;
    for (const session of sessions) this.#needs.add(`${session} ${hash}`, true);
  }

  /** A peer hears only of the hashes of its own session. */
  *wantedBy(session: string): Generator<Hash> {
    for (const hash of this.wanted()) if (this.#needs.has(`${session} ${hash}`)) yield hash;
  }

  has(kind: Lost["kind"]): boolean {
    for (const [, lost] of this.lost) if (lost.kind === kind || lost.kind === "other") return true;
    return false;
  }

  /** Calls `source` until it brings nothing more, and names what it has brought, if anything. */
  async exhaust(source: () => Promise<void>): Promise<string | undefined> {
    const names: string[] = [];
    let count = 0;
    for (let added = -1; added < this.#added && this.lost.size > 0; ) {
      added = this.#added;
      await source();
      for await (const { kind, path } of this.#takeFound()) {
        if (kind === "part") continue;
        if (count++ < MOST_NAMES)
          names.push(kind === "body" ? `the body of op ${short(path)}` : kind === "node" ? `${path || "."}/` : path);
      }
    }
    return count === 0 ? undefined : `${counted(count, "object")} (${listed(names)}${count > MOST_NAMES ? ", …" : ""})`;
  }

  /** Commits what has been stored, and gives each wanted object that can now be read. */
  async *#takeFound(): AsyncGenerator<Lost> {
    const { store, work } = this;
    store.transaction(() => {});
    for (const [hash, lost] of this.lost) {
      await work.advance(0);
      if (!(await readsBack(store.objects, hash, work))) {
        for await (const part of lostPartsOf(store.objects, hash, work)) this.wantPart(part);
        continue;
      }
      this.lost.delete(hash);
      const sessions = store.shares
        .all()
        .flatMap(({ session }) => (this.#needs.has(`${session} ${hash}`) ? session : []));
      if (lost.kind === "node" || lost.kind === "other")
        await this.#open(hash, lost.kind === "node" ? lost.path : "", sessions, new Set());
      yield lost;
    }
  }

  /** Wants whatever a lost node had hidden. */
  async #open(hash: Hash, path: string, sessions: readonly string[], opened: Set<Hash>): Promise<void> {
    const { objects } = this.store;
    if (hash === EMPTY_TREE || opened.has(hash)) return;
    opened.add(hash);
    await this.work.advance(0);
    const node = unlessLost(() => decodeNode(hash, objects.get(hash)));
    if (!node) return objects.isIntact(hash) ? undefined : this.want(hash, { kind: "node", path }, sessions);
    for (const shard of "shards" in node ? node.shards : [])
      if (shard) await this.#open(shard.hash, path, sessions, opened);
    for (const [name, child] of "children" in node ? node.children : []) {
      if (child.type === "tree") await this.#open(child.hash, childPath(path, name), sessions, opened);
      // A damaged one is found by the next check.
      for (const file of child.type === "tree" ? [] : objectsOfEntry(child))
        if (!objects.describe(file)) this.want(file, { kind: "file", path: childPath(path, name) }, sessions);
    }
  }
}
