import * as api from "@respool/client/api";
import { expect, test } from "vitest";
import { read, shell, snapshot, write } from "../support/files.ts";
import { httpApi } from "./api.ts";

const { ok, fails, start, say } = httpApi();
const diffOf = (path: string, from: string, to: string) =>
  `--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-${from}\n+${to}\n`;

test("a patch by files writes text and bytes, deletes, keeps modes, and can be rewound", async () => {
  const { dir, at, head } = await start({ script: "1", "old/gone": "1" });
  shell(dir, "chmod 755 script");
  const files = { script: { text: "2" }, "new/bytes": { base64: "AP8=" }, "old/gone": null };
  const { op, changed } = await ok(api.patchReply, `POST ${at}/patches`, { files, author: "agent" });
  expect(snapshot(dir)).toEqual({ script: "755 2", "new/bytes": "644 \0\xff" });
  expect(changed.map(({ status }) => status)).toEqual(["added", "deleted", "modified"]);
  expect(await ok(api.showReply, `GET ${at}/ops/HEAD`)).toMatchObject({ op, kind: "file.patched", author: "agent" });
  expect((await ok(api.statusReply, `GET ${at}/status`)).changed).toEqual([]);

  await ok(api.rewindReply, `POST ${at}/rewind`, { to: head });
  expect(Object.keys(snapshot(dir)).sort()).toEqual(["old/gone", "script"]);
});

test("one session's diff, sent as a patch, makes the same changes in another", async () => {
  const files = {
    edited: "a\nb\nc\n",
    gone: "1\n",
    "sp ace/é": "1",
    mode: "1\n",
    crlf: "a\r\n",
    emptied: "1\n",
    swap: "1\n",
  };
  const [source, copy] = [await start(files), await start(files)];
  write(source.dir, {
    edited: "a\nB\nc",
    gone: null,
    "sp ace/é": "2\n",
    crlf: "b\r\n",
    emptied: "",
    added: "",
    swap: null,
  });
  shell(source.dir, "chmod 755 mode; ln -s edited link; mkdir swap; echo 2 > swap/inner");
  const { diff } = await ok(api.diffReply, `GET ${source.at}/diff`);
  await ok(api.patchReply, `POST ${copy.at}/patches`, { diff });
  expect(snapshot(copy.dir)).toEqual(snapshot(source.dir));
});

test("without a base, a diff applies to the files as they are now, or not at all", async () => {
  const { dir, at, state } = await start({ a: "1\n", b: "1\n" });
  write(dir, { b: "uncaptured\n" });
  const before = await state();
  const stale = await fails(`POST ${at}/patches`, { diff: diffOf("a", "1", "2") + diffOf("b", "1", "2") });
  expect(stale).toMatchObject({ status: 409, code: "PATCH_FAILED", message: expect.stringContaining(" b") });
  expect(await state()).toEqual(before);
  await ok(api.patchReply, `POST ${at}/patches`, { diff: diffOf("b", "uncaptured", "2") });
  expect(read(dir, "b")).toBe("2\n");
});

test.each([
  ["diff", (path: string) => ({ diff: diffOf(path, "1", "patched") })],
  ["files", (path: string) => ({ files: { [path]: { text: "patched\n" } } })],
])("with a base, a patch by %s keeps later work, and makes a conflict where it overlaps some", async (_, patchOf) => {
  const { dir, at, head: base } = await start({ a: "1\n", b: "1\n", c: "1\n" });
  write(dir, { b: "later\n" });
  await say(at, "captured");
  write(dir, { c: "uncaptured\n" });
  await ok(api.patchReply, `POST ${at}/patches`, { ...patchOf("a"), base });
  expect(["a", "b", "c"].map((path) => read(dir, path))).toEqual(["patched\n", "later\n", "uncaptured\n"]);

  for (const [path, later] of [
    ["b", "later"],
    ["c", "uncaptured"],
  ]) {
    const { conflicts } = await ok(api.patchReply, `POST ${at}/patches`, { ...patchOf(path), base });
    expect(conflicts).toContainEqual({ path, sides: 2 });
    expect(read(dir, path).split("\n")).toEqual(expect.arrayContaining(["<<<<<<< side 1", "patched", later]));
  }
});
