import { setImmediate } from "node:timers/promises";
import { type Engine, openEngine } from "@respool/engine";
import { remove, type Scratch } from "../../scripts/lib/scratch.ts";
import { BINARY } from "./lines.ts";

/** Stores only grow, so they are replaced after this many sessions. */
const SESSIONS_PER_HOME = 100;

/** An engine with a clock that the simulation sets. */
export interface Machine {
  engine: Engine;
  clock: { now: number };
}

/** Engines in this process. Opening one costs more than a whole run, so runs share them, each in a session of its own. */
export class Machines {
  readonly #scratch: Scratch;
  #open: Machine[] = [];
  #sessions = 0;

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
  }

  async take(count: number): Promise<Machine[]> {
    // Runs never wait for I/O, so this is the only turn that a signal gets.
    await setImmediate();
    if (++this.#sessions % SESSIONS_PER_HOME === 0) await this.close();
    while (this.#open.length < count) {
      const clock = { now: 0 };
      const engine = await openEngine({ home: this.#scratch.folder("home"), clock: () => clock.now });
      // The simulation carries the ops, so none is folded into Automerge. And no machine loses power here.
      await engine.replica.close();
      engine.store.database.exec("PRAGMA synchronous = OFF");
      // Every run can write these two, so none may depend on whether an earlier run did.
      for (const text of ["", `${BINARY}\n`]) engine.store.objects.put(Buffer.from(text));
      this.#open.push({ engine, clock });
    }
    return this.#open.slice(0, count);
  }

  async close(): Promise<void> {
    for (const { engine } of this.#open.splice(0)) {
      engine.store.database.exec("DELETE FROM journal");
      await engine.close();
      remove(engine.home);
    }
  }
}
