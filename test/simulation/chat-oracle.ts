import assert from "node:assert/strict";
import type { OpId } from "@respool/model";
import { type Causality, Ledger } from "./ledger.ts";

/** What every conversation must be, from what its authors meant and had seen. */
export class ChatOracle {
  readonly ledger: Ledger;
  readonly #causality: Causality;
  /** "a b" for every two messages that any conversation has shown in that order. */
  readonly #pairs = new Set<string>();
  /** For a message, the one that its author wrote next with no news between. */
  readonly #next = new Map<OpId, OpId>();

  constructor(causality: Causality) {
    this.#causality = causality;
    this.ledger = new Ledger(causality);
  }

  continues(message: OpId, next: OpId): void {
    this.#next.set(message, next);
  }

  check(point: OpId, chat: readonly OpId[]): void {
    assert.deepEqual(
      chat.toSorted(),
      this.ledger.addedAt(point).sort(),
      "a message was lost, repeated or brought back",
    );
    for (const [index, message] of chat.entries()) {
      const next = chat.indexOf(this.#next.get(message) ?? "");
      assert(next < 0 || next === index + 1, "an offline run was split");
      for (const later of chat.slice(index + 1)) {
        assert(!this.#causality.saw(message, later), "a message stands before one that its author had seen");
        assert(!this.#pairs.has(`${later} ${message}`), "two messages were swapped");
        this.#pairs.add(`${message} ${later}`);
      }
    }
  }
}
