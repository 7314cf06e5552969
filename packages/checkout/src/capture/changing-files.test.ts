import * as fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { Work } from "@respool/store";
import { expect, onTestFinished, test, vi } from "vitest";
import { read, snapshot, tempDir, write } from "../../../../test/support/files.ts";
import { openFolder } from "../../../../test/support/folder.ts";
import { Random } from "../../../../test/support/random.ts";

/** Work that calls `meddle` at one of its steps, counting from 0. `isSpent` says whether it came that far. */
function at(step: number, meddle: () => void) {
  const work = Object.assign(new Work(), {
    isSpent: false,
    advance: async () => {
      if (step-- !== 0) return;
      work.isSpent = true;
      meddle();
    },
  });
  return work;
}

/** Replaces a function of `node:fs` until the test ends. */
function replace(name: "lstatSync" | "fstatSync" | "watch", fake: (...args: unknown[]) => unknown) {
  const spy = vi.spyOn(process.getBuiltinModule("node:fs"), name).mockImplementation(fake as never);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
}

/** Makes a file's times seem old and still, whatever is done to it. */
function freezeTimes(file: string) {
  const { ino } = fs.statSync(file);
  for (const name of ["lstatSync", "fstatSync"] as const) {
    const stat = process.getBuiltinModule("node:fs")[name] as (...args: unknown[]) => fs.Stats | undefined;
    replace(name, (...args) => {
      const stats = stat(...args);
      return stats?.ino === ino ? Object.assign(stats, { mtimeMs: 1001, ctimeMs: 1001 }) : stats;
    });
  }
}

test.each([false, true])("a write that ends long after it set the file's times is captured, scan %s", async (scan) => {
  const { dir, capture, contents } = await openFolder({ "sub/a": "new, old" });
  freezeTimes(join(dir, "sub/a"));
  await capture();
  write(dir, { "sub/a": "new, new" });
  expect(contents(await capture(new Work(), scan))).toEqual(snapshot(dir));
});

test("a large file that is rewritten during its reading is read again", async () => {
  const random = new Random(1);
  for (let step = 0; step < 4; step++) {
    const { dir, capture, contents } = await openFolder({}, { maxFileSize: 1e7 });
    write(dir, { large: random.noise(2_500_000) });
    fs.utimesSync(join(dir, "large"), 1000, 1000);
    const work = at(step, () => write(dir, { large: random.noise(2_500_000) }));
    expect(contents(await capture(work))).toEqual(snapshot(dir));
    expect(work.isSpent).toBe(true);
  }
});

test("a folder that is renamed at any step of a scan is in the tree, under one name", async () => {
  for (let step = 0, isSpent = true; isSpent; step++) {
    const { dir, capture, contents } = await openFolder({ "a/x": "x", "z/sub/one": "1", "z/sub/two": "2", "z/y": "y" });
    await capture();
    const work = at(step, () => fs.renameSync(join(dir, "z/sub"), join(dir, "a/sub")));
    expect(Object.values(contents(await capture(work, true))).sort()).toEqual(Object.values(snapshot(dir)).sort());
    expect(contents(await capture())).toEqual(snapshot(dir));
    ({ isSpent } = work);
  }
});

test.each(["moved away", "replaced"])("a checkout that is %s during a scan is not recorded", async (how) => {
  const { dir, folder, capture } = await openFolder({ a: "1", b: "1", "sub/c": "1" }, {}, join(tempDir(), "work"));
  const tree = await capture();
  const meddle = () => {
    fs.renameSync(dir, `${dir}-moved`);
    if (how === "replaced") write(dir, { b: "other" });
  };
  // With no watcher, nothing else would tell.
  replace("watch", () => {
    throw new Error("no watches");
  });
  const code = how === "replaced" ? "FOLDER_REPLACED" : "FOLDER_MISSING";
  await expect(capture(at(1, meddle), true)).rejects.toMatchObject({ code });
  expect(folder.tree).toBe(tree);
});

test.each(["changed", "removed", "added", "same"])("an edit to a %s file survives any step of a move", async (name) => {
  for (let step = 0, isSpent = true; isSpent; step++) {
    const { dir, capture, moveTo, contents } = await openFolder({ added: "0", changed: "0", same: "0", z: "0" });
    const target = await capture();
    write(dir, { added: null, changed: "1", removed: "1", z: "1" });
    const before = snapshot(dir);
    const work = at(step, () => write(dir, { [name]: "the user's" }));
    const error = await moveTo(target, work).then(
      () => undefined,
      (error) => error,
    );
    ({ isSpent } = work);
    if (!isSpent) break;
    expect([error?.code ?? "FILE_CHANGED", read(dir, name)]).toEqual(["FILE_CHANGED", "the user's"]);
    expect(snapshot(dir)).toEqual({ ...(error ? before : contents(target)), [name]: snapshot(dir)[name] });
    expect(contents(await capture())).toEqual(snapshot(dir));
  }
});
