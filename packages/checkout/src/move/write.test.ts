import * as fs from "node:fs";
import { join } from "node:path";
import { Work } from "@respool/store";
import { expect, test } from "vitest";
import { read, snapshot, write } from "../../../../test/support/files.ts";
import { openFolder } from "../../../../test/support/folder.ts";

/** Runs `meddle` after a move has been checked, and before it writes. */
function meanwhile(meddle: () => void) {
  return Object.assign(new Work(), { begin: meddle });
}

test.each(["replace", "remove"])(
  "a move does not %s a file that was edited after the check, even with its size and mtime kept",
  async (action) => {
    const { dir, capture, moveTo } = await openFolder(action === "replace" ? { a: "old", z: "old" } : { a: "old" });
    const target = await capture();
    const edit = (z: string) => {
      write(dir, { z });
      fs.utimesSync(join(dir, "z"), 1000, 1000);
    };
    write(dir, { a: "new" });
    edit("new");
    await expect(
      moveTo(
        target,
        meanwhile(() => edit("NEW")),
      ),
    ).rejects.toMatchObject({ code: "FILE_CHANGED" });
    expect([fs.readdirSync(dir), read(dir, "a"), read(dir, "z")]).toEqual([["a", "z"], "new", "NEW"]);
  },
);

test("a move does not overwrite a file that was created after the check", async () => {
  const { dir, capture, moveTo } = await openFolder({ z: "old" });
  const target = await capture();
  write(dir, { a: "new", z: null });
  await expect(
    moveTo(
      target,
      meanwhile(() => write(dir, { z: "mine" })),
    ),
  ).rejects.toMatchObject({ code: "FILE_CHANGED" });
  expect([read(dir, "a"), read(dir, "z")]).toEqual(["new", "mine"]);
});

test("a move does not write through a symlink that took a folder's place after the check", async () => {
  const { dir, capture, moveTo } = await openFolder({ "d/kept": "old", "d/x": "old", "elsewhere/y": "old" });
  const target = await capture();
  write(dir, { "d/x": null });
  const swap = () => {
    write(dir, { d: null });
    fs.symlinkSync("elsewhere", join(dir, "d"));
  };
  await expect(moveTo(target, meanwhile(swap))).rejects.toThrow();
  expect(Object.keys(snapshot(dir)).sort()).toEqual(["d", "elsewhere/y"]);
});

test("a move whose caller has gone changes nothing", async () => {
  const { dir, capture, moveTo } = await openFolder({ a: "old" });
  const target = await capture();
  write(dir, { a: "new" });
  const before = snapshot(dir);
  await expect(moveTo(target, new Work(AbortSignal.abort()))).rejects.toMatchObject({ code: "CANCELLED" });
  expect(snapshot(dir)).toEqual(before);
});
