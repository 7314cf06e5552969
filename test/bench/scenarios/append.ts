import assert from "node:assert/strict";
import { timed } from "../../../scripts/lib/figures.ts";
import { BARE_ROUTE, BARE_WARM_UPS, startBareRoute } from "../bare-route.ts";
import { interleave } from "../interleave.ts";
import { nth } from "../nth.ts";
import type { Scenario } from "../scenario.ts";
import { flushDisk } from "../settle.ts";
import { messageText } from "../sync/messages.ts";
import { generatedTree } from "../trees.ts";

const NOTE =
  "The bare route is Fastify in a process of its own, with one insert through Respool's SQLite driver, in WAL mode with " +
  "`synchronous=FULL`. Both are called through the SDK. In a checkout, an append first proves that no file has changed.";

/** Appends short messages, one at a time. */
export const append: Scenario = {
  name: "append",
  runsOn: "no tree",
  async run({ scratch, rounds = 2001, notes }) {
    const { client, close } = await scratch.daemon();
    const dir = scratch.folder("work");
    generatedTree(100).writeTo(dir);
    const bare = await startBareRoute(scratch);

    const ours = [
      { name: "Respool", session: client.session((await client.init()).session), last: "" },
      { name: "Respool", session: client.session((await client.init({ dir })).session), last: "" },
    ];
    const peer = { name: BARE_ROUTE, session: bare.session, last: "" };
    await flushDisk(scratch.root);
    const samples = await interleave([...ours, peer], { warmUps: BARE_WARM_UPS, rounds }, async (contender, round) => {
      const body = { role: "assistant" as const, author: "agent", content: messageText("agent", round) };
      const { value, ms } = await timed(() => contender.session.append(body));
      contender.last = value.op;
      return ms;
    });

    assert.equal(peer.last, `${BARE_WARM_UPS + rounds}`, "The bare route did not insert every message.");
    for (const { session, last } of ours) {
      const { messages } = await session.context();
      assert.deepEqual(
        [messages.length, messages.at(-1)?.op],
        [BARE_WARM_UPS + rounds, last],
        "Respool lost a message.",
      );
    }
    await Promise.all([bare.close(), close()]);
    notes.add(NOTE);
    return ["Durable append, with no checkout", "Durable append, in a checkout"].map((work, at) => ({
      work,
      samples: [nth(samples, at), nth(samples, ours.length)],
      targets: [{ atMostTimes: 2 }],
    }));
  },
};
