import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readDaemonInfo } from "@respool/client/home";
import { timed } from "../../../scripts/lib/figures.ts";
import { diskBytes, peakMemory } from "../footprint.ts";
import { interleaveMany } from "../interleave.ts";
import type { Row } from "../row.ts";
import type { Scenario } from "../scenario.ts";
import { targetsFor } from "../trees.ts";

const FILES_READ_BACK = 20;

/** Stores the whole folder in an empty store. Making that store, and starting a daemon or watchman, are not timed. */
export const firstCapture: Scenario = {
  name: "first-capture",
  runsOn: "every tree",
  async run(bench) {
    const plan = { warmUps: 0, rounds: bench.rounds ?? 3 };
    const peaks: number[] = [];
    const samplesOf = await interleaveMany(await bench.contenders(), plan, async (contender) => {
      const recorder = await contender.startOver();
      const { ms } = await timed(() => recorder.firstCapture());
      const daemon = readDaemonInfo(recorder.store);
      const peak = daemon && peakMemory(daemon.pid);
      if (peak) peaks.push(peak);
      // No later checkpoint has had the chance to make up for it.
      return { ms, paths: (await recorder.paths()).length, bytes: diskBytes(recorder.store) };
    });

    const counts = samplesOf(({ paths }) => paths).flatMap(({ values }) => values);
    assert.ok(
      Math.min(...counts) >= 0.99 * Math.max(...counts),
      `The tools stored unlike numbers of files: ${counts}.`,
    );
    const { contenders, files } = await bench.recorded();
    for (const { name, dir, recorder } of contenders) {
      const point = await recorder.checkpoint();
      for (const path of files.slice(0, FILES_READ_BACK)) {
        const stored = await recorder.read(point, path);
        assert.ok(readFileSync(join(dir, path)).equals(stored), `${name} did not store ${path}.`);
      }
    }

    const memory: Row = {
      work: "Daemon's peak memory in a first capture",
      unit: "bytes",
      statistic: "max",
      samples: [{ name: "Respool", values: peaks }],
      targets: targetsFor(bench.tree, { large: [{ under: 400e6 }] }),
    };
    const targets = targetsFor(bench.tree, { large: [{ timesBetter: 2.5 }] });
    return [
      { work: "First capture", samples: samplesOf(({ ms }) => ms), targets },
      ...(peaks.length > 0 ? [memory] : []),
      { work: "Store after a first capture", unit: "bytes", samples: samplesOf(({ bytes }) => bytes) },
    ];
  },
};
