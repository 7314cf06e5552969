import assert from "node:assert/strict";
import { conversationAt, entriesOf, type Hash, type OpId, placeKey } from "@respool/model";
import type { Random } from "../../support/random.ts";
import type { Author } from "../author.ts";
import { Causality, Ledger, without } from "../ledger.ts";
import { isMarker, linesOf } from "../lines.ts";
import { Network } from "../network.ts";
import type { Replica } from "../replica.ts";

/** A point, as the first replica to reach it saw it. */
export interface View {
  id: OpId;
  /** The messages, by the ops that hold them. */
  chat: OpId[];
  /** The same messages, by the ids that a user sees. */
  refs: OpId[];
  /** Every message with its position, shown or not. */
  places: string[];
  tree: Hash;
  /** The lines of all files, on every side of their conflicts. */
  lines: string[];
}

export function viewOf(replica: Replica, id: OpId): View {
  const { history } = replica.log;
  const point = history.point(id);
  assert.equal(point.problem, null, "an op was invalid");
  const shown = conversationAt(history, point);
  return {
    id,
    chat: shown.map(({ entry }) => entry.message),
    refs: shown.map(({ op }) => op),
    places: [...new Set([...entriesOf(history, point.chat)].map(placeKey))].reverse(),
    tree: point.tree,
    lines: replica
      .filesAt(id)
      .flatMap(({ text, unshown }) => linesOf({ text: text + unshown }))
      .filter((line) => !isMarker(line)),
  };
}

/** One run on many branches: its authors, their network, and what is known of every point. */
export class Session {
  readonly random: Random;
  readonly authors: Author[];
  readonly network: Network;
  readonly trace: (line: string) => void;
  readonly views = new Map<OpId, View>();
  /** By parents alone. */
  readonly ancestry = new Causality();
  /** Also through the points that an op merged, picked from or moved to. */
  readonly influence = new Causality();
  /** The branch on which each message was said. */
  readonly said = new Map<OpId, string>();
  /** For each message, the actions that were meant to take it out. */
  readonly removers = new Map<OpId, OpId[]>();
  /** For each summary, the messages that it replaced. */
  readonly standsFor = new Map<OpId, OpId[]>();
  /** The op that wrote each line. */
  readonly writers = new Map<string, OpId>();
  /** For the last op of each action, the point before it. */
  readonly starts = new Map<OpId, View>();
  readonly #places = new Ledger(this.ancestry);
  readonly #prefix: string;
  #words = 0;

  constructor(random: Random, replicas: Replica[], first: OpId, trace: (line: string) => void) {
    this.random = random;
    this.authors = replicas.map((replica) => ({ replica, visited: [first], undo: [], redo: [] }));
    this.network = new Network(random, this.authors);
    this.trace = trace;
    this.#prefix = first.slice(0, 6);
  }

  /** Text that is new to this run, and to others whose objects are still in the stores. */
  newWord(): string {
    return `${this.#prefix}.${++this.#words}`;
  }

  /** Takes in a point with all that led to it, and checks each that is new. `source` is what they drew on. */
  see(replica: Replica, id: OpId, source?: OpId): View {
    const known = this.views.get(id);
    if (known) return known;
    const { history } = replica.log;
    const { kind, parents, branch, author } = history.point(id);
    const before = parents.map((parent) => this.see(replica, parent, source));
    const view = viewOf(replica, id);
    this.views.set(id, view);
    this.ancestry.add(id, parents);
    this.influence.add(id, [...parents, ...without(view.chat, [id]), ...(source ? [source] : [])]);
    this.trace(`  ${short([id])} ${branch} ${author ?? ""} ${kind} after ${short(parents)}: ${short(view.chat)}`);

    const held = new Set(view.places.map((place) => place.slice(0, 64)));
    assert.equal(new Set(view.chat).size, view.chat.length, "a message shows twice");
    assert.equal(view.chat.length, held.size, "a message has an entry and does not show");
    if (before.length > 1) this.#checkJoin(view, before);
    else {
      const had = before[0]?.places ?? [];
      this.#places.note(id, without(view.places, had), without(had, view.places));
    }
    return view;
  }

  #checkJoin({ id, places }: View, sides: View[]): void {
    assert.deepEqual(places.toSorted(), this.#places.addedAt(id).sort(), "a join lost a message, or brought one back");
    for (const side of sides)
      assert.deepEqual(among(places, side.places), among(side.places, places), "a join swapped two messages");
  }
}

export function among<T>(items: readonly T[], others: readonly T[]): T[] {
  return items.filter((item) => others.includes(item));
}

export function short(ids: readonly OpId[]): string {
  return ids.map((id) => id.slice(0, 6)).join(" ");
}
