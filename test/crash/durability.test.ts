import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chat, failure, say } from "../support/chat.ts";
import { read, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";

/** Makes every write of the process fail past this offset in a file, as on a full disk. */
function limitFiles(pid: number, bytes: number | "unlimited") {
  execFileSync("prlimit", ["--pid", `${pid}`, `--fsize=${bytes}:`]);
}

test("eight clients take eight checkpoints each through a kill, and every acknowledged one restores", async () => {
  const home = new TestHome();
  const { client, dir, id } = await home.start();
  const { pid } = await client.health();
  const acknowledged: { op: string; path: string; text: string }[] = [];
  let retries = 0;

  const work = async (path: string) => {
    for (let round = 0; round < 8; round++) {
      const text = `${path} ${round}`;
      write(dir, { [path]: text });
      const retry = () => {
        retries++;
        return home.json(["checkpoint"], { cwd: dir });
      };
      const { op } = await client.session(id).checkpoint().catch(retry);
      if (acknowledged.push({ op, path, text }) === 30) process.kill(pid, "SIGKILL");
    }
  };
  await Promise.all([..."abcdefgh"].map(work));
  expect(retries).toBeGreaterThan(0);
  expect(home.daemons()).toHaveLength(1);

  const session = client.session(id);
  for (const { op, path, text } of acknowledged) {
    await session.rewind({ to: op });
    expect(read(dir, path)).toBe(text);
  }
  expect(new Set(acknowledged.map(({ op }) => op)).size).toBe(64);
  expect((await client.verify()).problems).toEqual([]);
});

test("a rewind that was acknowledged just before kill -9 stays made, and can be undone", async () => {
  const home = new TestHome();
  const { dir, id, session: first } = await home.start({ a: "1" });
  const to = await say(first, "one");
  await say(first, "two");
  write(dir, { a: "2" });
  await first.rewind({ to });
  await home.kill();

  const session = (await home.connect()).session(id);
  expect([read(dir, "a"), await chat(session)]).toEqual(["1", ["one"]]);
  await session.undo();
  expect([read(dir, "a"), await chat(session)]).toEqual(["2", ["one", "two"]]);
});

test("a failed store write is reported with its cause, and nothing acknowledged is lost", async () => {
  const home = new TestHome();
  const { client, dir, id, session } = await home.start();
  const { pid } = await client.health();
  const random = new Random(1);
  const acknowledged: { op: string; files: object }[] = [];
  limitFiles(pid, 1_000_000);
  const fill = async () => {
    for (;;) {
      write(dir, { data: random.bytes(100_000) });
      acknowledged.push({ op: await say(session, `${acknowledged.length}`), files: snapshot(dir) });
    }
  };
  const error = await failure(fill());
  expect(error).toMatchObject({ code: "STORE_FAILED", message: expect.stringMatching(/store\.db.*(disk|I\/O)/) });
  expect(acknowledged.length).toBeGreaterThan(1);
  expect(await chat(session)).toEqual(Object.keys(acknowledged));

  limitFiles(pid, "unlimited");
  acknowledged.push({ op: await say(session, `${acknowledged.length}`), files: snapshot(dir) });
  await home.kill();
  const restarted = await home.connect();
  expect(await chat(restarted.session(id))).toEqual(Object.keys(acknowledged));
  for (const { op, files } of acknowledged) {
    await restarted.session(id).rewind({ to: op });
    expect(snapshot(dir)).toEqual(files);
  }
  expect((await restarted.verify()).problems).toEqual([]);
});

test("wherever the store fills up in a rewind, chat and files both move or neither does", async () => {
  const home = new TestHome();
  const outcomes = new Set<string>();
  for (let room = 0; !outcomes.has("moved"); room += 8192) {
    const { client, dir, session, head } = await home.start({ a: `old ${room}` });
    await say(session, "one");
    write(dir, { a: `new ${room}` });
    // With the journal folded, only the rewind writes.
    await client.doctor();
    const { pid } = await client.health();
    const born = statSync(join(dir, "a")).birthtimeMs;
    limitFiles(pid, logEnd(home) + room);
    const error = await session.rewind({ to: head }).then(
      () => undefined,
      (error) => error,
    );
    limitFiles(pid, "unlimited");

    const expected = error ? ["STORE_FAILED", `new ${room}`, ["one"]] : [undefined, `old ${room}`, []];
    expect([error?.code, read(dir, "a"), await chat(session)]).toEqual(expected);
    await session.checkpoint();
    expect(Buffer.from(await session.file("a")).toString()).toBe(expected[1]);
    outcomes.add(!error ? "moved" : statSync(join(dir, "a")).birthtimeMs === born ? "refused" : "rolled back");
  }
  expect([...outcomes]).toEqual(["refused", "rolled back", "moved"]);
});

/** Where SQLite will write next in its log, by the count of frames in the log's index. */
function logEnd({ home }: TestHome) {
  const index = readFileSync(join(home, "store.db-shm"));
  return 32 + index.readUInt32LE(16) * (24 + index.readUInt16LE(14));
}
