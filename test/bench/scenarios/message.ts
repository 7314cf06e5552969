import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { timed } from "../../../scripts/lib/figures.ts";
import { interleave } from "../interleave.ts";
import type { Scenario } from "../scenario.ts";
import { BARE_NOTE, barePair } from "../sync/bare-pair.ts";
import { respoolPair } from "../sync/daemons.ts";
import { messageText } from "../sync/messages.ts";
import { listenTo } from "../sync/pair.ts";

/** Longer than the 100 ms for which automerge-repo holds back a send that follows another. */
const SPACING = 150;

/** Appends one message on one side. The clock runs from that call until the other side's event stream gives the op. */
export const message: Scenario = {
  name: "message",
  runsOn: "no tree",
  extra: true,
  async run({ scratch, rounds = 51, notes }) {
    const pairs = await Promise.all([respoolPair(scratch), barePair()]);
    const listening = new AbortController();
    const contenders = await Promise.all(
      pairs.map(async ({ name, sides: [from, to] }) => ({ name, from, arrival: await listenTo(to, listening.signal) })),
    );
    const samples = await interleave(contenders, { warmUps: 10, rounds }, async ({ name, from, arrival }, round) => {
      const body = { role: "assistant" as const, author: "agent-1", content: messageText("agent-1", round) };
      await setTimeout(SPACING);
      const [{ value, ms }, { op }] = await Promise.all([timed(() => arrival(1)), from.append(body)]);
      assert.equal(value, op, `${name} delivered another op.`);
      return ms;
    });
    listening.abort();
    for (const pair of pairs) await pair.close();
    notes.add(BARE_NOTE);
    return [{ work: "One message to a peer", samples }];
  },
};
