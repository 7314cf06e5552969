import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import type { Client, SessionClient } from "@respool/client";
import { quantile, timed } from "../../scripts/lib/figures.ts";
import type { Scratch } from "../../scripts/lib/scratch.ts";
import { messageText } from "./sync/messages.ts";
import { generatedTree } from "./trees.ts";

/** Milliseconds from one append to the next. */
export const PACE = 10;
const WARM_UPS = 500;
const IDLE_SPELLS = 3;
const IDLE_SPELL = 4000;

/** A session with a small folder of its own, which goes on appending while its daemon does other work. */
export class Bystander {
  readonly #session: SessionClient;
  #sent = 0;

  private constructor(session: SessionClient) {
    this.#session = session;
  }

  static async start(client: Client, scratch: Scratch): Promise<Bystander> {
    const dir = scratch.folder("bystander");
    generatedTree(20).writeTo(dir);
    const bystander = new Bystander(client.session((await client.init({ dir })).session));
    for (let round = 0; round < WARM_UPS; round++) await bystander.#append();
    return bystander;
  }

  /**
   * The times of the appends sent until `work` settles. None waits for the one before, or a stall of any length would
   * count as one slow sample.
   */
  async during(work: Promise<unknown>): Promise<number[]> {
    const appends: Promise<number>[] = [];
    const ended = Promise.allSettled([work]).then(() => true);
    do {
      const append = this.#append();
      append.catch(() => {});
      appends.push(append);
    } while (!(await Promise.race([ended, setTimeout(PACE, false)])));
    await work;
    return Promise.all(appends);
  }

  /** The times of the quietest of a few idle spells. One slow sync would otherwise raise the p99, and flatter every ratio. */
  async idle(): Promise<number[]> {
    const spells: number[][] = [];
    while (spells.length < IDLE_SPELLS) spells.push(await this.during(setTimeout(IDLE_SPELL)));
    return spells.reduce((best, spell) => (quantile(spell, 0.99) < quantile(best, 0.99) ? spell : best));
  }

  async check(): Promise<void> {
    assert.equal((await this.#session.context()).messages.length, this.#sent, "The other session lost a message.");
  }

  async #append(): Promise<number> {
    const body = { role: "assistant" as const, author: "agent", content: messageText("agent", this.#sent++) };
    return (await timed(() => this.#session.append(body))).ms;
  }
}
