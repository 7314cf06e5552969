import type { OpId } from "@respool/model";
import type { Random } from "../support/random.ts";
import type { Author } from "./author.ts";

interface Packet {
  from: Author;
  to: Author;
  texts: string[];
}

/** Carries op texts late, twice, in any order or not at all. Objects travel apart from them. */
export class Network {
  readonly #random: Random;
  readonly #authors: readonly Author[];
  /** Authors reach each other if they are on the same island. */
  readonly #islands = new Map<Author, number>();
  readonly #inFlight: Packet[] = [];

  constructor(random: Random, authors: readonly Author[]) {
    this.#random = random;
    this.#authors = authors;
  }

  partition(): void {
    const islands = 1 + this.#random.int(3);
    for (const author of this.#authors) this.#islands.set(author, this.#random.int(islands));
  }

  /** Sends to some of those in reach what they lack, whoever wrote it, and a little that they have. */
  send(from: Author): void {
    const random = this.#random;
    for (const to of this.#authors.filter((to) => this.#reaches(from, to) && random.chance(70))) {
      const held = new Set(to.replica.ops());
      const ids = from.replica.ops().filter((id) => random.chance(held.has(id) ? 2 : 95));
      const texts = random.shuffled(ids).map((id) => from.replica.textOf(id));
      const cut = random.chance(70) ? texts.length : random.int(texts.length);
      for (const part of [texts.slice(0, cut), texts.slice(cut)])
        if (part.length > 0) this.#inFlight.push({ from, to, texts: part });
    }
  }

  deliver(to: Author): void {
    const random = this.#random;
    for (const packet of random.shuffled(this.#inFlight.filter((packet) => packet.to === to))) {
      if (!this.#reaches(packet.from, to) || random.chance(15)) continue;
      if (random.chance(95)) this.#inFlight.splice(this.#inFlight.indexOf(packet), 1);
      to.lastMessage = undefined;
      to.replica.receive(packet.texts);
      if (random.chance(85)) to.replica.fetchFrom(packet.from.replica);
    }
  }

  /** Ends the partitions and gives everyone everything. Says whether anyone lacked an op. */
  heal(): boolean {
    let moved = false;
    for (const { replica: to } of this.#authors) {
      for (const { replica: from } of this.#random.shuffled(this.#authors)) {
        const held = new Set<OpId>(to.ops());
        const lacked = from.ops().filter((id) => !held.has(id));
        moved ||= lacked.length > 0;
        // An op may wait for a join that this replica has since made itself. The sender's copy still arrives.
        const sent = to.log.waitingCount() > 0 ? from.ops() : lacked;
        if (sent.length > 0) to.receive(this.#random.shuffled(sent).map((id) => from.textOf(id)));
        to.fetchFrom(from);
      }
    }
    for (const { to, texts } of this.#inFlight.splice(0)) to.replica.receive(texts);
    return moved;
  }

  #reaches(from: Author, to: Author): boolean {
    return from !== to && this.#islands.get(from) === this.#islands.get(to);
  }
}
