import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { Work } from "@respool/store";
import { expect, test } from "vitest";
import { snapshot, tempDir, write } from "../../../test/support/files.ts";
import { openFolder } from "../../../test/support/folder.ts";
import { Random } from "../../../test/support/random.ts";

const NAMES = ["a", "b", "a.b"];
const SEEDS = Array.from({ length: 12 }, (_, seed) => seed);

type Change = (file: string, other: string) => void;

const everyday = (random: Random): Change[] => [
  (file) => write(dirname(file), { [random.pick(NAMES)]: `${random.int(1e9)}` }),
  (file) => fs.writeFileSync(file, `${random.int(1e9)}`),
  (file) => fs.mkdirSync(file, { recursive: true }),
  (file) => fs.rmSync(file, { recursive: true }),
  (file) => fs.symlinkSync("no/where", file),
  (file) => fs.chmodSync(file, random.pick([0o700, 0o755])),
  fs.renameSync,
];

/** Makes a few changes as a shell might. One that the disk refuses is simply not made. */
function meddle(dir: string, random: Random, changes: Change[]) {
  const place = () => join(dir, ...Array.from({ length: 1 + random.int(3) }, () => random.pick(NAMES)));
  for (let left = 1 + random.int(8); left > 0; left--) {
    try {
      random.pick(changes)(place(), place());
    } catch (error) {
      expect(error).toHaveProperty("syscall");
    }
  }
}

test.each(SEEDS)("the watcher's tree is the disk's, and a move brings back any earlier one, seed %i", async (seed) => {
  const random = new Random(seed);
  const { dir, folder, capture, moveTo, contents } = await openFolder();
  const trees = [await capture()];
  for (let round = 0; round < 40; round++) {
    meddle(dir, random, everyday(random));
    // Nothing can see a hard link that is made, written through and removed between two looks, so links come last.
    meddle(dir, random, [fs.linkSync]);
    const tree = random.chance(30) ? await folder.observe(new Work()) : await capture();
    expect(contents(tree)).toEqual(snapshot(dir));
    trees.push(tree);
    if (!random.chance(20)) continue;
    const target = random.pick(trees);
    await moveTo(target);
    expect(snapshot(dir)).toEqual(contents(target));
  }
});

test.each(SEEDS)(
  "among changing rules and skipped files, a move destroys only what is stored, seed %i",
  async (seed) => {
    const random = new Random(seed);
    const { dir, capture, moveTo, contents } = await openFolder();
    const setRule = (file: string) =>
      write(dirname(file), { ".gitignore": random.pick(["", "a", "b/", "/a.b", "!a"]) });
    const outgrow = (file: string) => fs.writeFileSync(file, random.bytes(1001));
    const trees = [await capture()];
    for (let round = 0; round < 40; round++) {
      meddle(dir, random, [...everyday(random), setRule, outgrow]);
      const present = await capture();
      if (random.chance(30)) expect(await capture(new Work(), true)).toBe(present);
      trees.push(present);

      const before = snapshot(dir);
      const refusal = await moveTo(random.pick(trees)).then(
        () => undefined,
        (error) => error,
      );
      const [after, stored] = [snapshot(dir), contents(present)];
      if (refusal) expect([refusal.code, after]).toEqual(["IN_THE_WAY", before]);
      for (const [path, was] of Object.entries(before))
        if (was !== "folder") expect([after[path], stored[path]], path).toContain(was);
    }
  },
);

test("a capture looks only at what changed", async () => {
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`d${index % 9}/f${index}`, "1"]));
  const { dir, capture } = await openFolder(files);
  await capture();
  write(dir, { "d0/f0": "22" });
  const work = new Work();
  await capture(work);
  expect(work.progress).toMatchObject({ done: 1, bytes: 2 });
});

test("a capture that fails half way loses no change", async () => {
  const { dir, capture, contents } = await openFolder({ a: "1", b: "1" });
  await capture();
  write(dir, { a: "2", b: "2" });
  const failing = Object.assign(new Work(), { advance: () => Promise.reject(new Error("interrupted")) });
  await expect(capture(failing)).rejects.toThrow("interrupted");
  expect(contents(await capture())).toEqual(snapshot(dir));
});

test("an idle moment finds an edit that no event told of", async () => {
  const { dir, folder, capture, contents } = await openFolder({ a: "1" });
  const outside = join(tempDir(), "link");
  fs.linkSync(join(dir, "a"), outside);
  const before = await capture();
  fs.writeFileSync(outside, "2");
  expect(await capture()).toBe(before);
  await folder.tidy(new Work());
  expect(contents(await capture())).toEqual(snapshot(dir));
});
