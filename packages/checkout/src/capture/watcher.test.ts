import { watch } from "node:fs";
import { Work } from "@respool/store";
import { expect, test, vi } from "vitest";
import { snapshot, write } from "../../../../test/support/files.ts";
import { openFolder } from "../../../../test/support/folder.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, watch: vi.fn(fs.watch) };
});

test("when the system runs out of watches, every capture scans, until a scan can watch again", async () => {
  const { dir, folder, capture, contents } = await openFolder({ a: "1" });
  await capture();
  vi.mocked(watch).mockImplementationOnce(() => {
    throw Object.assign(new Error("no watches"), { code: "ENOSPC" });
  });
  for (const text of ["2", "3"]) {
    write(dir, { a: text, "new/b": text });
    expect(contents(await capture())).toEqual(snapshot(dir));
    expect(folder.scanReason).toContain("max_user_watches");
  }

  await capture(new Work(), true);
  write(dir, { "new/b": "4" });
  expect([contents(await capture()), folder.scanReason]).toEqual([snapshot(dir), undefined]);
});
