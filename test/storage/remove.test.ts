import { randomBytes } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import * as use from "@respool/engine";
import { expect, test } from "vitest";
import { FakeAgent } from "../agents/fake-agent.ts";
import { chat, failure, say } from "../support/chat.ts";
import { read, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { guest, host, machine, soon } from "../sync/machines.ts";
import { openHome } from "./open-home.ts";
import { filledTables } from "./rows.ts";

const home = machine();

test("a session that has used everything leaves no row and no connection behind, and every file stays", async () => {
  const own = new TestHome();
  const { client, dir, id, session, invite } = await host(own, { "a.txt": "1" });
  const peer = await guest(home, invite);
  await new FakeAgent(client, dir).turn("one");
  await session.addGuard({ name: "passes", command: ["true"] });
  await session.protect({ target: "main" });
  const kept = await session.addWorktree({ name: "kept" });
  const dropped = await session.addWorktree({ name: "dropped" });
  for (const worktree of [kept, dropped]) write(worktree.dir, { "work.txt": "unmerged" });
  await session.review({ source: kept.branch });
  await session.approve({ source: kept.branch });
  await session.discard({ source: dropped.branch });
  await session.sync();
  await client.storage({ exact: true });
  const { lease } = await session.lease({ author: "tool" });
  const events = await session.events();
  const [files, worktreeFiles, used] = [snapshot(dir), snapshot(kept.dir), filledTables(own)];
  expect(used).toEqual(expect.arrayContaining(["approvals", "document_chunks", "guard_results", "holdings", "ties"]));

  const refusal = await failure(client.removeSession(id));
  expect(refusal).toMatchObject({ code: "SESSION_IN_USE", message: expect.stringMatching(/tool.*shared.*kept/) });
  expect((await client.removeSession(id.slice(0, 8), { force: true })).forgotten.sort()).toEqual(
    [dir, kept.dir].sort(),
  );

  for await (const _ of events);
  await soon(() => filledTables(own)).toEqual([]);
  await soon(async () => (await peer.session.status()).peers[0]?.state).not.toBe("connected");
  expect(await chat(peer.session)).toContain("Done one");
  expect((await failure((await home.connect()).join({ url: invite.url, dir: home.folder() }))).code).toBe("BAD_INVITE");
  expect((await failure(client.session(id).release(lease))).code).toBe("UNKNOWN_SESSION");
  expect([snapshot(dir), snapshot(kept.dir)]).toEqual([files, worktreeFiles]);

  // The folder is private again, no lease takes the credit, and a restart finds nothing amiss.
  const next = client.session((await client.init({ dir })).session);
  expect(await next.status()).toMatchObject({ shared: false, leases: [] });
  await own.kill();
  expect(await (await own.connect()).verify()).toMatchObject({ ok: true, sessions: 1 });
});

test("the folder's other sessions go on, with the removed one's changes", async () => {
  const { client, dir, session: first, head } = await home.start({ a: "1" });
  const { session: id } = await client.init({ dir });
  write(dir, { a: "2" });
  await client.session(id).checkpoint({ author: "second" });
  expect((await client.removeSession(id)).forgotten).toEqual([]);

  await client.session("current", { cwd: dir }).checkpoint();
  expect((await first.log({ kind: "file.patched" })).ops).toMatchObject([{ author: "second" }]);
  await first.rewind({ to: head, others: "exact" });
  expect(read(dir, "a")).toBe("1");
});

test("writes that race a removal are acknowledged before it, or refused", async () => {
  const { client, id, session } = await home.start({ a: "1" });
  const writes = () =>
    Array.from({ length: 10 }, () =>
      say(session, "racing").then(
        () => "done",
        ({ code }) => code,
      ),
    );
  const [before, removal, after] = [writes(), client.removeSession(id), writes()];
  const outcomes = await Promise.all([...before, ...after]);
  expect(outcomes.filter((outcome) => outcome !== "done" && outcome !== "UNKNOWN_SESSION")).toEqual([]);
  expect((await removal).messages).toBe(outcomes.filter((outcome) => outcome === "done").length);
  expect((await client.verify()).ok).toBe(true);
});

test("an agent whose session was removed mid-turn is recorded in a new one", async () => {
  const { client, dir } = await home.start();
  const agent = new FakeAgent(client, dir);
  await agent.turn("one");
  const { session: id } = await agent.report("prompt");
  expect((await failure(client.removeSession(id))).message).toContain("is recording claude-code");
  await client.removeSession(id, { force: true });

  await agent.turn("two");
  const [latest] = (await client.sessions({ cwd: dir })).sessions;
  expect(latest?.id).not.toBe(id);
  expect(await chat(client.session(latest?.id ?? ""))).toContain("Done two");
});

test("sizes tell what a session needs from what only it holds, and follow growth and removal", async () => {
  const [shared, own] = [randomBytes(600_000), randomBytes(200_000)];
  const one = await home.start({ "shared.bin": shared });
  const two = await home.start({ "copy.bin": shared, "own.bin": own });
  const { client } = one;
  /** In hundreds of kilobytes. */
  const sizes = async () => {
    const { sessions } = await client.sessions();
    return [one, two].flatMap(({ id }) => {
      const size = sessions.find((session) => session.id === id)?.size;
      return size ? [[Math.round(size.total / 1e5), Math.round(size.own / 1e5), size.stale]] : [];
    });
  };
  const measured = () => client.storage({ exact: true }).then(sizes);

  expect(await sizes()).toEqual([]);
  expect(await measured()).toEqual([
    [6, 0, false],
    [8, 2, false],
  ]);
  write(one.dir, { "more.bin": randomBytes(100_000), "also.bin": own });
  await one.session.checkpoint();
  expect(await sizes()).toEqual([
    [6, 0, true],
    [8, 2, true],
  ]);
  expect(await measured()).toEqual([
    [9, 1, false],
    [8, 0, false],
  ]);
  await client.removeSession(one.id);
  expect(await measured()).toEqual([[8, 8, false]]);
});

test("a session that starts while its folder is being forgotten records that folder anew", async () => {
  const { engine, call, start, scopeOf } = await openHome();
  const dir = home.folder({ a: "1" });
  const id = await start("leaving", dir);
  let open = () => {};
  void engine.folders.use(dir, () => new Promise<void>((resolve) => (open = resolve)));
  const removal = use.removeSession(engine, call.work, id, {});
  await setImmediate();
  const starting = start("coming", dir);
  open();

  expect((await removal).forgotten).toEqual([dir]);
  const scope = scopeOf(await starting);
  write(dir, { a: "2" });
  expect((await use.checkpoint(scope, call, {})).changed).toEqual([{ path: "a", status: "modified" }]);
});
