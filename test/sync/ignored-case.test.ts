import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { paths, say, skipped } from "../support/chat.ts";
import { read, snapshot, write } from "../support/files.ts";
import { machine, meet, pair } from "./machines.ts";

const homes = [machine(), machine()] as const;
const [, folding] = homes;
beforeAll(async () => {
  await folding.connect({ node: ["--import", new URL("./ignore-case-preload.mjs", import.meta.url).href] });
});

const RENAMES = [
  ["a file", "Note.md", "note.md"],
  ["a folder", "Docs", "docs"],
];
const FILES = { "Note.md": "kept", "Docs/page": "also kept" };

test.each(RENAMES)(
  "a peer's case-only rename of %s reaches a disk that ignores case, and is not echoed",
  async (_, from, to) => {
    const [a, b] = await pair(homes, FILES);
    renameSync(join(a.dir, from), join(a.dir, to));
    const renamed = snapshot(a.dir);
    await meet(a, b);
    expect(snapshot(b.dir)).toEqual(renamed);
  },
);

test.each(RENAMES)("a rewind and its undo cross a case-only rename of %s", async (_, from, to) => {
  const { session, dir, head } = await folding.start(FILES);
  const before = [snapshot(dir), await paths(session)];
  renameSync(join(dir, from), join(dir, to));
  await say(session, "renamed");
  const after = snapshot(dir);
  expect(await paths(session)).toEqual(Object.keys(after).sort());

  await session.rewind({ to: head });
  await session.checkpoint();
  expect([snapshot(dir), await paths(session)]).toEqual(before);
  await session.undo();
  expect(snapshot(dir)).toEqual(after);
  expect((await session.status()).changed).toEqual([]);
});

test("names that clash are reported, and neither file is overwritten or lost", async () => {
  const [a, b] = await pair(homes, FILES);
  write(a.dir, { "note.md": "another", "docs/page": "another page" });
  await a.session.sync();
  write(b.dir, { "Note.md": "edited" });
  await b.session.sync();
  expect(readdirSync(b.dir)).toEqual(["Docs", "Note.md"]);
  expect(read(b.dir, "Docs/page")).toBe("also kept");
  expect((await b.session.status()).skipped).toMatchObject([
    { path: "docs/page", reason: expect.stringContaining("cannot tell its name from Docs") },
    { path: "note.md", reason: expect.stringContaining("cannot tell its name from Note.md") },
  ]);
  expect([read(a.dir, "Note.md"), read(a.dir, "note.md")]).toEqual(["edited", "another"]);

  write(a.dir, { "Note.md": null, Docs: null });
  await meet(a, b);
  expect(read(b.dir, "note.md")).toBe("another");
  expect(await skipped(b.session)).toEqual([]);
});
