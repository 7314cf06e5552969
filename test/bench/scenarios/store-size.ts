import assert from "node:assert/strict";
import { lstatSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { connect, stopDaemon } from "@respool/client";
import { PLAIN_GIT } from "../../../scripts/lib/git-environment.ts";
import { DAEMON_SCRIPT } from "../../../scripts/lib/scratch.ts";
import { Random } from "../../support/random.ts";
import type { Bench, Recording } from "../bench.ts";
import { apparentBytes, diskBytes } from "../footprint.ts";
import { nth } from "../nth.ts";
import type { Row, Target } from "../row.ts";
import type { Scenario } from "../scenario.ts";
import { Shell } from "../shell.ts";
import { respool } from "../tools/respool.ts";
import { shadowGit } from "../tools/shadow-git.ts";

const SOURCE = /\.(c|h|S|py|sh|pl|ts|js|rs|go|rst|md|txt|yaml)$/;

/** The default of `repackAfter`, in milliseconds. */
const IDLE = 10_000;

interface Sizes {
  disk: number[];
  apparent: number[];
}

/** The whole store, with the daemon running and so with its log, after small edits that each have a checkpoint. */
export const storeSize: Scenario = {
  name: "store-size",
  runsOn: "every tree",
  slowAbove: 20_000,
  async run(bench) {
    const edits = bench.rounds ?? 1000;
    const stores = await freshStores(bench, (dir) => bench.tree.writeTo(dir));
    try {
      const [ours, git] = [nth(stores, 0), nth(stores, 1)];
      const first = weigh(stores);
      const inGit = new Set(await git.recorder.paths());
      const files = (await ours.recorder.paths()).filter(
        (path) => SOURCE.test(path) && inGit.has(path) && lstatSync(join(ours.dir, path)).isFile(),
      );
      assert.ok(files.length > 0, `${bench.tree.name} has no source file to edit.`);
      const random = new Random(1);
      const trees = [await git.recorder.checkpoint()];
      const kept: { point: string; path: string; content: Buffer }[] = [];
      for (let round = 0; round < edits; round++) {
        const path = random.pick(files);
        const content = edited(readFileSync(join(ours.dir, path)), random);
        for (const { dir } of stores) writeFileSync(join(dir, path), content);
        kept.push({ point: await ours.recorder.checkpoint(), path, content });
        trees.push(await git.recorder.checkpoint());
      }
      const atOnce = weigh(stores);
      await untilSettled(ours.recorder.store);
      const before = weigh(stores);

      await (await connect({ home: ours.recorder.store, script: DAEMON_SCRIPT })).gc();
      await gitGc(git, trees);
      const after = weigh(stores);
      for (const [round, { point, path, content }] of kept.entries()) {
        assert.ok(content.equals(await ours.recorder.read(point, path)), `gc lost a version of ${path}.`);
        if (round % 100 === 0) assert.ok(content.equals(await git.recorder.read(nth(trees, round + 1), path)));
      }

      bench.notes.add(
        "Stores are weighed with the daemon running, so with its log, once it has been idle and repacked by itself.",
      );
      const work = `Store after ${edits.toLocaleString("en")} small edits`;
      const growth = atOnce.disk.map((bytes, index) => bytes - nth(first.disk, index));
      return [
        row(stores, work, before.disk, [{ timesBetter: 2 }]),
        row(stores, `${work}, before the daemon has been idle`, atOnce.disk),
        row(stores, `${work}, apparent size`, before.apparent),
        row(stores, `${work}, growth alone before the daemon has been idle`, growth),
        row(stores, `${work} and gc`, after.disk, [{ atMostTimes: 1.5 }]),
        row(stores, `${work} and gc, apparent size`, after.apparent),
      ];
    } finally {
      for (const { recorder } of stores) await recorder.close();
    }
  },
};

/** How much the store grows as 4 KB of a 50 MB file changes, 50 times. The file does not compress. */
export const largeFile: Scenario = {
  name: "large-file",
  runsOn: "no tree",
  async run(bench) {
    const [random, edits] = [new Random(1), bench.rounds ?? 50];
    const content = random.noise(50_000_000);
    const write = (dir: string): void => writeFileSync(join(dir, "large.bin"), content);
    // Shadow git stores each version whole, so it is left out rather than made to write 2.5 GB.
    const stores = await freshStores(bench, write, [respool]);
    const { dir, recorder } = nth(stores, 0);
    const home = recorder.store;
    try {
      await stopDaemon(home);
      const first = diskBytes(home);
      const session = (await connect({ home, script: DAEMON_SCRIPT })).session("current", { cwd: dir });
      let point = "";
      for (let round = 0; round < edits; round++) {
        random.bytes(4096).copy(content, random.int(content.length - 4096));
        write(dir);
        point = (await session.checkpoint()).op;
      }
      const withLog = diskBytes(home) - first;
      await stopDaemon(home);
      const growth = diskBytes(home) - first;
      const client = await connect({ home, script: DAEMON_SCRIPT });
      const stored = await client.session("current", { cwd: dir }).file("large.bin", { at: point });
      assert.ok(content.equals(stored), "The last version is not in the store.");
      bench.notes.add(
        "Growth is weighed with the daemon stopped. While it runs, SQLite's log takes about 2 MB more, whatever the work.",
      );
      const work = `Growth from ${edits} edits of 4 KB to a 50 MB file`;
      return [
        row(stores, work, [growth], [{ under: 5_000_000 }]),
        row(stores, `${work}, with the running daemon's log`, [withLog]),
      ];
    } finally {
      await recorder.close();
    }
  },
};

/** Waits out the daemon's idle time, and then until its store has stopped changing. */
async function untilSettled(home: string): Promise<void> {
  await setTimeout(IDLE);
  for (let last = -1, now = diskBytes(home); now !== last; [last, now] = [now, diskBytes(home)]) await setTimeout(3000);
}

/** Stores of their own, which hold nothing from other scenarios. */
async function freshStores(
  { scratch }: Bench,
  fill: (dir: string) => void,
  tools = [respool, shadowGit],
): Promise<Recording[]> {
  const stores: Recording[] = [];
  for (const tool of tools) {
    const dir = scratch.folder("tree");
    fill(dir);
    const recorder = await tool.open(dir, scratch);
    await recorder.firstCapture();
    stores.push({ name: tool.name, dir, recorder });
  }
  return stores;
}

/** Adds a line at a seeded place, or puts it in place of the line there. */
function edited(content: Buffer, random: Random): Buffer {
  const lines = content.toString("latin1").split("\n");
  const line = `\tvalue_${random.int(1e6)} = check(state, ${random.int(1000)});`;
  lines.splice(random.int(lines.length), random.int(2), line);
  return Buffer.from(lines.join("\n"), "latin1");
}

/** Git would prune bare trees, so each first gets a commit. Until now it had none, which only made its store smaller. */
async function gitGc({ dir, recorder }: Recording, trees: readonly string[]): Promise<void> {
  const shell = new Shell(dir, { ...PLAIN_GIT, GIT_DIR: recorder.store, GIT_WORK_TREE: dir });
  const git = ["git", "-c", "user.name=agent", "-c", "user.email=agent@example.com"];
  try {
    let head = "";
    for (const tree of trees)
      head = await shell.text([...git, "commit-tree", "-m", "checkpoint", ...(head ? ["-p", head] : []), tree]);
    await shell.text([...git, "update-ref", "HEAD", head], ["git", "gc", "--quiet", "--prune=now"]);
  } finally {
    shell.close();
  }
}

function weigh(stores: readonly Recording[]): Sizes {
  const folders = stores.map(({ recorder }) => recorder.store);
  return { disk: folders.map(diskBytes), apparent: folders.map(apparentBytes) };
}

function row(stores: readonly Recording[], work: string, bytes: readonly number[], targets?: Target[]): Row {
  return {
    work,
    unit: "bytes",
    samples: stores.map(({ name }, index) => ({ name, values: [nth(bytes, index)] })),
    targets,
  };
}
