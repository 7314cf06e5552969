import { forgetMeetings, type Hash } from "@respool/model";
import type { Log } from "../log.ts";
import type { Store } from "../store.ts";
import type { Use } from "../uses.ts";
import { Reach } from "./reach.ts";

const TREES = `SELECT tree FROM folders UNION ALL SELECT seen FROM checkouts
  UNION ALL SELECT tree FROM captures UNION ALL SELECT mark ->> 'tree' FROM marks`;

/**
 * What gc must keep. An object can become needed in only two ways: it was reachable when the marking began, or some
 * work has since stored it or found it present, which `Uses` notes. So the first is walked once, and the second is
 * caught up with just before anything is dropped.
 */
export class Marking {
  readonly reach: Reach;
  /** The packs whose index cannot be trusted to list all that they hold. */
  readonly brokenPacks = new Set<string>();
  readonly #store: Store;
  readonly #trees: Hash[];
  readonly #intents: string[];
  readonly #uses: readonly Use[];
  readonly #mayDrop: boolean;
  #nextUse = 0;

  constructor(store: Store, uses: readonly Use[], mayDrop: boolean) {
    this.#mayDrop = mayDrop;
    this.reach = new Reach(store);
    this.#store = store;
    this.#uses = uses;
    // These rows come and go, so they are read at one moment.
    this.#trees = store.database.column(TREES);
    this.#intents = store.database.column("SELECT intent FROM intents");
    if (mayDrop) forgetMeetings();
  }

  /** Why nothing may be dropped. */
  get problems(): string[] {
    return this.reach.problems;
  }

  keeps(hash: Hash): boolean {
    return !this.#mayDrop || this.problems.length > 0 || this.reach.found.has(hash);
  }

  *all(): Generator<void> {
    const { reach } = this;
    const { packs } = this.#store.objects;
    for (const name of packs.names) {
      const problem = packs.check(name);
      if (problem) {
        this.brokenPacks.add(name);
        reach.problems.push(problem);
      }
      yield;
    }
    for (const log of this.#logs()) yield* reach.session(log);
    for (const tree of this.#trees) yield* reach.tree(tree);
    for (const intent of this.#intents) yield* reach.guessIn(intent);
    yield* this.catchUp();
  }

  /** New ops, whose objects this way get their paths, and then all that has been used. */
  *catchUp(): Generator<void> {
    for (const log of this.#logs()) {
      yield* this.reach.ops(log);
      yield;
    }
    yield* this.used();
  }

  /** When this ends, and until the caller next waits, `keeps` is true of everything that is needed. */
  *used(): Generator<void> {
    const { uses, packs } = this.#store.objects;
    for (const hash of uses.held()) yield* this.reach.guess(hash);
    for (let use = this.#uses[this.#nextUse]; use !== undefined; use = this.#uses[++this.#nextUse]) {
      for (const [hash] of typeof use === "string" ? [[use] as const] : (packs.file(use.pack)?.entries() ?? [])) {
        yield* this.reach.guess(hash);
        yield;
      }
    }
  }

  /** Oldest first, so that versions are met in their order. */
  *#logs(): Generator<Log> {
    const { database, sessions } = this.#store;
    for (const id of database.column<string>("SELECT id FROM sessions ORDER BY key")) {
      const log = sessions.find(id);
      if (log) yield log;
    }
  }
}
