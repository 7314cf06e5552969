import { closeSync, openSync, readFileSync, watch, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { isRunning, readDaemonInfo } from "@respool/client/home";
import { Store } from "@respool/store";
import { expect, test, vi } from "vitest";
import { say } from "../support/chat.ts";
import { snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";
import { expectAgreement, guest, host, meet } from "../sync/machines.ts";

const text = (seed: number, lines = 200) =>
  Array.from({ length: lines }, (_, line) => `line ${line} of ${line === seed % lines ? seed : "all"}\n`).join("");

/** Reads the store while no daemon runs. */
function inStore<T>(home: TestHome, read: (store: Store) => T): T {
  const store = new Store(join(home.home, "store.db"));
  try {
    return read(store);
  } finally {
    store.close();
  }
}

test("50 edits of 4 KB to a 50 MB file grow the store by a few MB", async () => {
  const [home, random] = [new TestHome({ repackAfter: null }), new Random(1)];
  const content = random.noise(50_000_000);
  const { dir, id, head } = await home.start({ big: content });
  await home.stop();
  const size = home.storeBytes();
  const session = (await home.connect()).session(id);
  const fd = openSync(join(dir, "big"), "r+");
  for (let edit = 0; edit < 50; edit++) {
    writeSync(fd, random.noise(4096), 0, 4096, random.int(content.length - 4096));
    expect((await session.checkpoint()).changed).toHaveLength(1);
  }
  closeSync(fd);
  expect(content.equals(await session.file("big", { at: head }))).toBe(true);
  await home.stop();
  expect(home.storeBytes() - size).toBeLessThan(4_000_000);
});

test("after ten kills during captures and gc, leftovers are reclaimed and old points restore", async () => {
  const [home, random] = [new TestHome({ repackAfter: null }), new Random(2)];
  const { dir, id, head, client: first } = await home.start({ a: text(0), big: random.noise(400_000) });
  const points = [{ to: head, files: snapshot(dir) }];
  await first.gc();
  let leftovers = 0;
  for (let round = 0; round < 10; round++) {
    const client = await home.connect();
    const session = client.session(id);
    write(dir, { a: text(round + 1), big: random.noise(400_000) });
    points.push({ to: (await session.checkpoint()).op, files: snapshot(dir) });

    const isCapture = round % 3 === 0;
    if (isCapture) write(dir, Object.fromEntries([1, 2, 3, 4].map((n) => [`new/${n}`, random.noise(3_000_000)])));
    // The kill comes as a pack is begun, as it is written, or as an old one is deleted.
    const { pid = 0 } = readDaemonInfo(home.home) ?? {};
    const old = home.packs();
    const kill = () => isRunning(pid) && process.kill(pid, "SIGKILL");
    const watcher = watch(join(home.home, "packs"), (event, name) => {
      const moment = old.includes(name ?? "") ? 2 : event === "change" ? 1 : 0;
      if (moment === (isCapture ? round % 2 : Math.floor(round / 2) % 3)) kill();
    });
    await (isCapture ? session.checkpoint() : client.gc({ full: true })).then(kill, () => {});
    await home.ended(pid);
    watcher.close();
    write(dir, { new: null });
    leftovers += home.packs().length - inStore(home, ({ objects }) => objects.packs.names.length);
  }
  expect(leftovers).toBeGreaterThan(0);

  const client = await home.connect();
  const session = client.session(id);
  await client.gc();
  for (const { to, files } of points) {
    await session.rewind({ to });
    expect(snapshot(dir)).toEqual(files);
  }
  expect((await client.verify({ rebuild: true })).problems).toEqual([]);
  await home.stop();
  expect(home.packs()).toEqual(inStore(home, ({ objects }) => objects.packs.names.toSorted()));
});

test("gc runs again and again beside writers, rewinds and a sync, and nothing is lost", async () => {
  const [home, other] = [new TestHome(), new TestHome()];
  const [a] = await Promise.all([host(home, { a: text(0), big: new Random(3).noise(600_000) }), other.connect()]);
  const own = await home.start({ "deep/x": text(1) });
  let isDone = false;
  const collect = async (on: TestHome) => {
    const client = await on.connect();
    let runs = 0;
    for (; !isDone; runs++) expect((await client.gc({ full: runs % 2 === 0 })).problems).toEqual([]);
    return runs;
  };
  const rewinding = async () => {
    const points = [{ to: own.head, files: snapshot(own.dir) }];
    for (let round = 0; round < 25; round++) {
      // `status` stores content that no op names. Some of it comes back, as gc is about to drop it.
      write(own.dir, { "deep/x": text(round + 100) });
      await own.session.status();
      write(own.dir, { "deep/x": text(round + 99) });
      points.push({ to: await say(own.session, "edit"), files: snapshot(own.dir) });
      const { to, files } = new Random(round).pick(points);
      await own.session.rewind({ to });
      expect(snapshot(own.dir)).toEqual(files);
    }
  };
  const sharing = async () => {
    await a.client.gc();
    const b = await guest(other, a.invite);
    for (let round = 0; round < 5; round++) {
      write(a.dir, { a: text(round + 200) });
      write(b.dir, { [`b${round}`]: text(round + 300) });
      await a.session.checkpoint();
      await meet(b, a);
    }
    await expectAgreement(a, b);
  };
  const collecting = Promise.all([collect(home), collect(other)]);
  await Promise.all([rewinding(), sharing()]).finally(() => (isDone = true));
  expect(Math.min(...(await collecting))).toBeGreaterThan(1);
  for (const on of [home, other]) expect((await (await on.connect()).verify({ rebuild: true })).problems).toEqual([]);
});

test("an idle session pins one tree for each run of an author's work, and still credits each author", async () => {
  const home = new TestHome();
  const { client, dir, session: idle } = await home.start({ a: "" });
  const busy = client.session((await client.init({ dir })).session);
  for (const [round, author] of ["ada", "ada", "ada", "bob", "bob", "ada"].entries()) {
    write(dir, { [author]: text(round) });
    await busy.checkpoint({ author });
  }
  expect((await home.run(["gc"])).stdout).toMatch(/^Repacked \d+ objects and dropped 0\. The store went from /);
  await home.stop();
  expect(inStore(home, ({ database }) => database.column("SELECT author FROM captures"))).toEqual([
    "ada",
    "bob",
    "ada",
  ]);
  const woken = (await home.connect()).session(idle.id);
  await woken.checkpoint();
  const patches = (await woken.log()).ops.filter(({ kind }) => kind === "file.patched");
  expect(patches.map(({ author }) => author)).toEqual(["ada", "bob", "ada"]);
});

test("an idle daemon turns new versions into deltas by itself, and drops nothing", async () => {
  const [home, content] = [new TestHome({ repackAfter: 0.3 }), new Random(4).noise(200_000)];
  const { dir, client, session } = await home.start({ a: "" });
  write(dir, { a: "seen by status, and never recorded" });
  await session.status();
  for (let edit = 0; edit < 12; edit++) {
    writeFileSync(join(dir, "a"), content.fill(edit, 0, 100));
    await session.checkpoint();
  }
  const packed = () => home.packs().map((name) => readFileSync(join(home.home, "packs", name)).length);
  await vi.waitFor(() => expect(packed()[0]).toBeGreaterThan(200_000), 30_000);
  expect(packed()[0]).toBeLessThan(250_000);
  expect((await client.gc()).dropped).toBe(2);
});
