import { once } from "node:events";
import { readFileSync, rmSync, watch } from "node:fs";
import { join } from "node:path";
import { hashOf } from "@respool/model";
import { expect, test } from "vitest";
import { chat, failure, say } from "../support/chat.ts";
import { read, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";
import { guest, host, meet } from "../sync/machines.ts";
import { inPage } from "./kinds.ts";
import { flip, inStore } from "./specimen.ts";

test("once SQLite has met damage nothing more is written, through a restart, until a repair", async () => {
  const home = new TestHome();
  const { dir, id, session } = await home.start({ a: "one" });
  await say(session, "before");
  await home.stop();
  inPage("cells")(home.home);
  const reopened = (await home.connect()).session(id);
  for (const call of [() => say(reopened, "lost"), () => reopened.checkpoint()])
    expect(await failure(call())).toMatchObject({
      code: "STORE_DAMAGED",
      hint: expect.stringContaining("verify --repair"),
    });
  await home.stop();
  const before = readFileSync(join(home.home, "store.db"));
  expect((await home.json(["checkpoint"], { cwd: dir })).error.code).toBe("STORE_DAMAGED");
  expect(await home.run(["verify"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^problem: .* is damaged/),
  });
  expect(readFileSync(join(home.home, "store.db")).equals(before)).toBe(true);

  expect(await home.json(["verify", "--repair"])).toMatchObject({ ok: true });
  const repaired = (await home.connect()).session(id);
  await say(repaired, "after");
  expect(await chat(repaired)).toEqual(["before", "after"]);
});

test("a peer that dials us gives back a file, but not another session's, and both go on syncing", async () => {
  const [here, there] = [new TestHome(), new TestHome()];
  const a = await host(here, { a: "shared" });
  const b = await guest(there, a.invite);
  write(a.dir, { a: "later" });
  await meet(a, b);
  for (const home of [here, there]) rmSync(join((await home.start({ p: "private" })).dir, "p"));
  await here.stop();
  inStore(here.home, ({ database }) => {
    database.run("DELETE FROM objects WHERE lower(hex(hash)) IN (?, ?)", hashOf("shared"), hashOf("private"));
    database.run("UPDATE document_chunks SET data = substr(data, 2)");
  });

  const client = await here.connect();
  const { problems, repaired } = await client.verify({ repair: true });
  expect(repaired).toContainEqual({ source: "peer", message: expect.stringContaining("1 object (a)") });
  expect(problems).toMatchObject([{ subject: hashOf("private") }]);
  a.session = client.session(a.id, { checkout: a.dir, author: "ada" });
  await a.session.rewind({ to: a.head });
  await say(b.session, "from there");
  await meet(a, b, a);
  expect(read(b.dir, "a")).toBe("shared");
  expect((await b.client.verify({ rebuild: true })).problems).toEqual([]);
  const c = await guest(new TestHome(), a.invite, {}, "cy");
  await meet(a, b, c);
});

test("a repair that is killed goes on when it is run again, beside other work", async () => {
  const [home, random] = [new TestHome({ repackAfter: null }), new Random(1)];
  const files = Object.fromEntries(Array.from({ length: 400 }, (_, n) => [`d${n % 9}/f${n}`, random.noise(20_000)]));
  const { client, dir, id, head } = await home.start(files);
  await client.gc();
  const { session: other } = await client.init({});
  // The changes in `packs` are the writes of a new pack, and then the old one's going.
  for (const changes of [1, 3, 6]) {
    await home.stop();
    flip(join(home.home, "packs", home.packs().at(-1) ?? ""), 100 + random.int(100_000));
    const [again, watcher] = [await home.connect(), watch(join(home.home, "packs"))];
    const repairing = again.verify({ repair: true }).catch(() => {});
    for (let count = 0; count < changes; count++) await Promise.race([once(watcher, "change"), repairing]);
    await home.kill();
    watcher.close();

    const last = await home.connect();
    const [{ problems }] = await Promise.all([last.verify({ repair: true }), say(last.session(other), `${changes}`)]);
    expect(problems).toEqual([]);
    const copy = home.folder();
    await last.session(id).materialize({ at: head, dir: copy });
    expect(snapshot(copy)).toEqual(snapshot(dir));
    await last.gc({ full: true });
  }
});

test("removing a worktree stores again a file whose stored copy is damaged", async () => {
  const home = new TestHome();
  const { id, session } = await home.start({ a: "one" });
  const { dir } = await session.addWorktree({ name: "w" });
  write(dir, { a: "only here" });
  await (await home.connect()).session(id, { checkout: dir }).checkpoint();
  await home.stop();
  inStore(home.home, ({ database }) =>
    database.run("UPDATE objects SET data = x'00' WHERE hash = unhex(?)", hashOf("only here")),
  );
  expect(await home.run(["--session", id, "worktree", "remove", "w", "--force"])).toMatchObject({ code: 0 });
  expect((await (await home.connect()).verify()).problems).toEqual([]);
});
