import assert from "node:assert/strict";
import { join } from "node:path";
import { connect, stopDaemon } from "@respool/client";
import { openEngine } from "@respool/engine";
import { count, duration, timed } from "../../../scripts/lib/figures.ts";
import { ROOT } from "../../../scripts/lib/programs.mjs";
import { recordLongSession } from "../../support/long-session.ts";
import { Bystander } from "../bystander.ts";
import type { Row } from "../row.ts";
import type { Scenario } from "../scenario.ts";
import { flushDisk } from "../settle.ts";

const OPS = 100_000;

/** How long one session's appends take while its daemon sends or receives another's long log. */
export const longSync: Scenario = {
  name: "long-sync",
  runsOn: "no tree",
  async run({ scratch, notes }) {
    const home = scratch.home();
    const engine = await openEngine({ home });
    const { id } = await recordLongSession(engine, scratch.folder("work"), OPS).finally(() => engine.close());
    const [host, guest] = [await connect({ home, script: join(ROOT, "dist/daemon.js") }), await scratch.daemon()];
    const bystanders = [await Bystander.start(host, scratch), await Bystander.start(guest.client, scratch)];
    const during = (work: Promise<unknown>): Promise<number[][]> =>
      Promise.all(bystanders.map((bystander) => bystander.during(work)));
    await flushDisk(scratch.root);
    const idle: number[][] = [];
    for (const bystander of bystanders) idle.push(await bystander.idle());

    const [session, dir] = [host.session(id), scratch.folder("joined")];
    const sync = timed(async () => guest.client.join({ url: (await session.share()).url, dir }));
    const busy = await during(sync);
    const { value, ms } = await sync;
    assert.equal(value.head, (await session.status()).head, "The daemons are at different points.");
    await Promise.all(bystanders.map((bystander) => bystander.check()));
    await Promise.all([stopDaemon(home), guest.close()]);
    notes.add(`Joining a session of ${count(OPS)} ops took ${duration(ms)}.`);
    return ["sending", "receiving"].map(
      (side, at): Row => ({
        work: `Another session's p99 append during a first sync of ${count(OPS)} ops, ${side}`,
        statistic: "p99",
        samples: [
          { name: "Respool", values: busy[at] ?? [] },
          { name: "Respool, idle", values: idle[at] ?? [] },
        ],
        targets: [{ atMostTimes: 10 }],
      }),
    );
  },
};
