import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stopDaemon } from "@respool/client";
import { timed } from "../../../scripts/lib/figures.ts";
import { Random } from "../../support/random.ts";
import { diskBytes } from "../footprint.ts";
import { interleave } from "../interleave.ts";
import { nth } from "../nth.ts";
import type { Row } from "../row.ts";
import type { Scenario } from "../scenario.ts";

const STEPS = 1000;
const FILES = 50;
const LINES = 100;
const FILES_A_STEP = 3;
const STEPS_A_CHECKPOINT = 20;
const STEPS_A_BLOB = 50;
const CHECKPOINTS = STEPS / STEPS_A_CHECKPOINT;
/** Which checkpoint each rollback goes to. They are made in this order, so each starts where the one before ended. */
const ROLLBACKS = { "an early": 4, "a late": CHECKPOINTS - 5, "the last": CHECKPOINTS - 1 };

const NOTE =
  "ContextFS's workload is 1,000 steps that each rewrite 3 of 50 files of 100 lines, with a new, random file of 1 MiB " +
  "every 50 steps and a checkpoint every 20. Rollbacks go to checkpoints 5, 46 and 50, in turn. No store has had a `gc`.";

type Files = Map<string, Buffer>;

/** The workload of ContextFS's benchmark: a small folder, most of which changes between two checkpoints. */
export const contextFs: Scenario = {
  name: "contextfs",
  runsOn: "no tree",
  async run(bench) {
    const [start, ...states] = workload();
    const contenders = [];
    for (const tool of bench.tools) {
      const dir = bench.scratch.folder("contextfs");
      writeChanges(dir, start ?? new Map());
      const recorder = await tool.open(dir, bench.scratch);
      await recorder.firstCapture();
      contenders.push({ name: tool.name, dir, recorder, points: [] as string[] });
    }

    const plan = { warmUps: 0, rounds: CHECKPOINTS };
    const checkpoints = await interleave(contenders, plan, async ({ dir, recorder, points }, round) => {
      await bench.beforeTurn();
      writeChanges(dir, nth(states, round), states[round - 1] ?? start);
      const { value, ms } = await timed(() => recorder.checkpoint());
      points.push(value);
      return ms;
    });
    const totals = checkpoints.map(({ name, values }) => ({ name, values: [values.reduce((sum, ms) => sum + ms)] }));

    const rollbacks = Object.entries(ROLLBACKS);
    const cycles = { warmUps: 0, rounds: rollbacks.length * (bench.rounds ?? 5) };
    const times = await interleave(contenders, cycles, async ({ name, dir, recorder, points }, round) => {
      const [, to] = nth(rollbacks, round);
      await bench.beforeTurn();
      const { ms } = await timed(() => recorder.rewind(nth(points, to)));
      assert.ok(holds(dir, nth(states, to)), `${name} did not restore checkpoint ${to + 1}.`);
      return ms;
    });

    const sizes = [];
    for (const { name, recorder } of contenders) {
      await recorder.check?.();
      // A daemon that ends folds its write-ahead log into the store.
      await stopDaemon(recorder.store);
      sizes.push({ name, values: [diskBytes(recorder.store)] });
      await recorder.close();
    }
    bench.notes.add(NOTE);
    return [
      { work: "ContextFS's workload: one checkpoint", samples: checkpoints },
      { work: `ContextFS's workload: all ${CHECKPOINTS} checkpoints`, samples: totals },
      ...rollbacks.map(([which], at): Row => {
        const own = (_: number, round: number): boolean => round % rollbacks.length === at;
        const samples = times.map(({ name, values }) => ({ name, values: values.filter(own) }));
        return { work: `ContextFS's workload: rollback to ${which} checkpoint`, samples };
      }),
      { work: "ContextFS's workload: store", unit: "bytes", samples: sizes },
    ];
  },
};

/** The folder at the start, and at each checkpoint. */
function workload(): Files[] {
  const random = new Random(1);
  const line = (): string => `value_${random.int(1000)} = step_${random.int(100)}(${random.int(100_000)})\n`;
  const text = (): Buffer => Buffer.from(Array.from({ length: LINES }, line).join(""));
  const names = Array.from({ length: FILES }, (_, at) => `file-${at}.py`);
  const files: Files = new Map(names.map((name) => [name, text()]));
  const states = [new Map(files)];
  for (let step = 1; step <= STEPS; step++) {
    for (const name of random.shuffled(names).slice(0, FILES_A_STEP)) files.set(name, text());
    if (step % STEPS_A_BLOB === 0) files.set(`blob-${step}.bin`, random.bytes(2 ** 20));
    if (step % STEPS_A_CHECKPOINT === 0) states.push(new Map(files));
  }
  return states;
}

function writeChanges(dir: string, files: Files, before?: Files): void {
  for (const [name, bytes] of files) if (before?.get(name) !== bytes) writeFileSync(join(dir, name), bytes);
}

function holds(dir: string, files: Files): boolean {
  const names = readdirSync(dir).filter((name) => name !== ".jj");
  return names.length === files.size && names.every((name) => files.get(name)?.equals(readFileSync(join(dir, name))));
}
