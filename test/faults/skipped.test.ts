import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { paths, skipped } from "../support/chat.ts";
import { read, shell, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { refusal } from "../support/refusal.ts";

const home = new TestHome({ maxFileSize: 1000 }, afterAll);
const BIG = "x".repeat(1001);

test("a file over the size limit stays through a rewind, and is listed as skipped", async () => {
  const { dir, session, head } = await home.start({ a: "1", grown: "small" });
  write(dir, { a: "2", "new/big": BIG, grown: BIG, atLimit: BIG.slice(1) });
  const reply = await session.rewind({ to: head });
  expect(reply.changed.map(({ path }) => path)).toEqual(["a", "atLimit"]);
  expect(reply.skipped.map(({ path }) => path)).toEqual(["grown", "new/big"]);
  expect([read(dir, "a"), read(dir, "new/big"), read(dir, "grown")]).toEqual(["1", BIG, BIG]);
  expect(await skipped(session)).toEqual(["grown", "new/big"]);
});

test("a file that outgrew the limit is not removed by a rewind to before it, which can still be undone", async () => {
  const { dir, session, head } = await home.start({ a: "1" });
  write(dir, { a: "2", log: "small" });
  await session.checkpoint();
  write(dir, { log: BIG });
  expect((await session.rewind({ to: head })).skipped).toMatchObject([{ path: "log" }]);
  expect([read(dir, "a"), read(dir, "log")]).toEqual(["1", BIG]);
  await session.undo();
  expect([read(dir, "a"), read(dir, "log")]).toEqual(["2", BIG]);
});

test("an unreadable file is skipped and not deleted, while temporary files come and go", async () => {
  const { dir, session } = await home.start({ secret: "1", "closed/inner": "1", "tmp/kept": "1" });
  shell(dir, "chmod 0 secret closed");
  const churn = `const fs = require("node:fs"), { workerData: dir, parentPort } = require("node:worker_threads");
    for (let n = 0; ; n++) {
      const path = dir + "/tmp/" + (n % 5);
      fs.rmSync(path, { recursive: true, force: true });
      if (n % 3 === 0) fs.symlinkSync("kept", path);
      else fs.writeFileSync(n % 3 === 1 ? path : (fs.mkdirSync(path), path + "/inner"), "" + n);
      if (n === 0) parentPort.postMessage("running");
    }`;
  const worker = new Worker(churn, { eval: true, workerData: dir });
  onTestFinished(async () => void (await worker.terminate()));
  await once(worker, "message");
  for (let round = 0; round < 60; round++) {
    const reply = await session.checkpoint({ scan: round % 4 === 0 });
    expect(reply.skipped).toEqual(["closed", "secret"].map((path) => ({ path, reason: "unreadable" })));
  }
  await worker.terminate();

  await session.checkpoint();
  expect(await paths(session)).toEqual(expect.arrayContaining(["closed/inner", "secret"]));
  shell(dir, "chmod 644 secret; chmod 755 closed");
  expect(await session.checkpoint()).toMatchObject({ changed: [], skipped: [] });
  expect(await paths(session)).toEqual(Object.keys(snapshot(dir)).sort());
});

test("sockets and pipes are skipped, and no rewind removes them", async () => {
  const { dir, session, head } = await home.start();
  shell(dir, "mkdir run; echo 1 > run/pid; mkfifo run/pipe .gitignore");
  const server = createServer().listen(join(dir, "run/socket"));
  onTestFinished(() => void server.close());
  await once(server, "listening");

  expect((await session.checkpoint()).skipped).toEqual([
    { path: ".gitignore", reason: "a pipe" },
    { path: "run/pipe", reason: "a pipe" },
    { path: "run/socket", reason: "a socket" },
  ]);
  await session.rewind({ to: head });
  expect(snapshot(dir)).toEqual({ ".gitignore": "special", "run/pipe": "special", "run/socket": "special" });
});

test.each([
  ["a pipe", "mkfifo f", "f"],
  ["a file over the limit", "head -c 2000 /dev/zero > f", "f"],
  ["a file that is ignored", "echo f > .gitignore; echo mine > f", "f"],
  ["an ignored file in a folder", "echo '*.db' > .gitignore; mkdir f; touch f/x f/my.db", "f/my.db"],
  ["a repository", "mkdir -p f/.git; touch f/.git/HEAD", "f/.git"],
  ["an ignored symlink in place of a folder", "echo d > .gitignore; mkdir elsewhere; ln -s elsewhere d", "d"],
])("a rewind is refused when %s is in the way", async (_, script, obstacle) => {
  const { dir, session, head } = await home.start({ a: "1", f: "1", "d/x": "1" });
  write(dir, { a: "2", f: null, d: null });
  await session.checkpoint();
  shell(dir, script);

  const error = await refusal({ dir, session }, "IN_THE_WAY", () => session.rewind({ to: head }));
  expect(error.hint).toContain(obstacle);
  fs.rmSync(join(dir, obstacle), { recursive: true });
  await session.rewind({ to: head });
  expect(["a", "f", "d/x"].map((path) => read(dir, path))).toEqual(["1", "1", "1"]);
});

test("a patch that cannot reach the disk is refused, and not recorded as made", async () => {
  const { dir, session } = await home.start({ a: "1", out: "1" });
  write(dir, { ".gitignore": "out", out: "mine" });
  await session.checkpoint();
  for (const out of [{ text: "2" }, null])
    await refusal({ dir, session }, "IN_THE_WAY", () => session.patch({ files: { a: { text: "2" }, out } }));
});
