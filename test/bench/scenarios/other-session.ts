import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stopDaemon } from "@respool/client";
import { duration, timed } from "../../../scripts/lib/figures.ts";
import { Bystander, PACE } from "../bystander.ts";
import type { Row } from "../row.ts";
import type { Scenario } from "../scenario.ts";
import { flushDisk } from "../settle.ts";

const FILES_READ_BACK = 200;

/** How long one session's appends take while its daemon does heavy work for another, on the largest tree. */
export const otherSession: Scenario = {
  name: "other-session",
  runsOn: "largest tree",
  async run(bench) {
    const { scratch } = bench;
    const { ours, files } = await bench.recorded();
    // It would repack what earlier scenarios wrote, just while the idle times are taken.
    await stopDaemon(ours.recorder.store);
    const [host, guest] = [await scratch.daemon(), await scratch.daemon()];
    const [onHost, onGuest] = [
      await Bystander.start(host.client, scratch),
      await Bystander.start(guest.client, scratch),
    ];
    await flushDisk(scratch.root);
    const [hostIdle, guestIdle] = [await onHost.idle(), await onGuest.idle()];

    const rows: Row[] = [];
    const slowest: string[] = [];
    const report = (during: string, ms: number, values: number[], idle = hostIdle): void => {
      const samples = [
        { name: "Respool", values },
        { name: "Respool, idle", values: idle },
      ];
      const work = `Another session's p99 append during ${during}`;
      rows.push({ work, statistic: "p99", samples, targets: [{ atMostTimes: 10 }] });
      slowest.push(`${duration(Math.max(...values))} during ${during}, which took ${duration(ms)}`);
    };

    const capture = timed(() => host.client.init({ dir: ours.dir }));
    const whileCapturing = await onHost.during(capture);
    report("a first capture", (await capture).ms, whileCapturing);
    const session = host.client.session((await capture).value.session);

    const dir = scratch.folder("joined");
    await flushDisk(scratch.root);
    const sync = timed(async () => guest.client.join({ url: (await session.share({ holdBack: true })).url, dir }));
    const [sending, receiving] = await Promise.all([onHost.during(sync), onGuest.during(sync)]);
    report("a first sync, sending", (await sync).ms, sending);
    report("a first sync, receiving", (await sync).ms, receiving, guestIdle);
    for (const path of files.slice(0, FILES_READ_BACK)) {
      assert.ok(readFileSync(join(dir, path)).equals(readFileSync(join(ours.dir, path))), `${path} did not arrive.`);
    }

    await flushDisk(scratch.root);
    const gc = timed(() => host.client.gc());
    const whileRepacking = await onHost.during(gc);
    const { value: repack, ms } = await gc;
    report("`gc`", ms, whileRepacking);
    assert.deepEqual([repack.repacked > 0, repack.problems], [true, []], "gc did not repack the store.");

    await Promise.all([onHost.check(), onGuest.check()]);
    await Promise.all([stopDaemon(guest.home), stopDaemon(host.home)]);
    bench.notes.add(
      `The other session sends an append every ${PACE} ms, without waiting for the last. The slowest took ${slowest.join("; ")}.`,
    );
    return rows;
  },
};
