import type { SessionClient } from "@respool/client";
import { afterAll, expect, test } from "vitest";
import { chat, failure, say } from "../support/chat.ts";
import { read, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { refusal } from "../support/refusal.ts";

const home = new TestHome(undefined, afterAll);

/** Each recorded change as `author: paths`, oldest first. */
async function credits(session: SessionClient) {
  const ops = (await session.log({ all: true })).ops.filter(({ kind }) => kind === "file.patched").reverse();
  return ops.map(({ author, files }) => `${author}: ${files?.first.map(({ path }) => path).join(" ")}`);
}

async function twoSessions() {
  const { client, dir, id } = await home.start({ a: "1", b: "1" });
  const second = await client.init({ dir });
  return {
    client,
    dir,
    a: client.session(id, { author: "ann" }),
    b: client.session(second.session, { author: "bob" }),
  };
}

test("changes before a lease are outside's, those during it its holder's, and later ones the caller's", async () => {
  const { dir, session } = await home.start();
  write(dir, { before: "" });
  const { lease } = await session.lease({ author: "agent" });
  write(dir, { during: "" });
  await say(session, "meanwhile", "ann");
  write(dir, { last: "" });
  await session.release(lease);
  write(dir, { after: "" });
  await say(session, "done", "ann");
  expect(await credits(session)).toEqual(["outside: before", "agent: during", "agent: last", "ann: after"]);
});

test("a lease that expires is captured for its holder, and then blocks nothing", async () => {
  const { dir, session } = await home.start();
  const { lease, head } = await session.lease({ author: "crashed" });
  write(dir, { work: "" });
  const events = await session.events({ after: head });
  await session.renew(lease, { ttl: 0.01 });
  expect((await events.next()).value).toMatchObject({ kind: "file.patched", author: "crashed" });
  await events.return(undefined);

  expect((await session.status()).leases).toEqual([]);
  expect((await failure(session.release(lease))).code).toBe("UNKNOWN_LEASE");
  write(dir, { later: "" });
  await say(session, "hello", "ann");
  expect(await credits(session)).toEqual(["crashed: work", "ann: later"]);
});

test.each(["captured by its session", "captured by both sessions", "still under its lease"])(
  "a rewind stops with OTHERS_WORK at another session's edit that is %s",
  async (state) => {
    const { dir, a, b } = await twoSessions();
    const { op: to } = await b.checkpoint();
    if (state.includes("lease")) await a.lease();
    write(dir, { a: "2" });
    if (state.includes("captured")) await a.checkpoint();
    if (state.includes("both")) await b.checkpoint();

    const error = await refusal({ dir, session: b }, "OTHERS_WORK", () => b.rewind({ to }));
    expect(error.message).toContain(`ann in session ${a.id}`);
    expect((await b.rewind({ to, others: "exact" })).authors).toEqual(["ann"]);
    expect(read(dir, "a")).toBe("1");
    await b.undo();
    expect(read(dir, "a")).toBe("2");
    await refusal({ dir, session: b }, "OTHERS_WORK", () => b.rewind({ to }));
  },
);

test("sessions in a folder share its captures, and keep their own conversations", async () => {
  const { dir, a, b } = await twoSessions();
  write(dir, { a: "2" });
  await say(a, "from ann");
  const to = await say(b, "from bob");
  write(dir, { b: "2" });
  await say(b, "more");
  await say(a, "look");
  await b.rewind({ to });
  await a.checkpoint();

  expect([read(dir, "a"), read(dir, "b")]).toEqual(["2", "1"]);
  expect([await chat(a), await chat(b)]).toEqual([["from ann", "look"], ["from bob"]]);
  expect(await credits(a)).toEqual(["ann: a", "bob: b", "bob: b"]);
  expect((await a.tree()).tree).toBe((await b.tree()).tree);
});

test("a session that sat idle still records who did what", async () => {
  const { dir, a, b } = await twoSessions();
  write(dir, { outside: "" });
  const { lease } = await a.lease();
  write(dir, { a: "2" });
  await a.release(lease);
  write(dir, { b: "2" });
  await b.checkpoint();
  expect(await credits(b)).toEqual(["outside: outside", "ann: a", "bob: b"]);
});

test("an undo that overlaps later work keeps both, as a conflict", async () => {
  const { dir, a, b } = await twoSessions();
  const { op: to } = await b.checkpoint();
  write(dir, { a: "bob's" });
  await b.rewind({ to });
  write(dir, { a: "ann's" });
  await a.checkpoint();
  expect((await b.undo()).conflicts).toEqual([{ path: "a", sides: 2 }]);
  expect(read(dir, "a").split("\n").sort()).toEqual([
    "",
    "<<<<<<< side 1",
    "=======",
    ">>>>>>> side 2",
    "ann's",
    "bob's",
  ]);
});

test("with several agents running in a folder, a move must name its session", async () => {
  const { client, dir, a, b } = await twoSessions();
  await a.lease();
  const { lease } = await b.lease();
  const session = client.session("current", { cwd: dir });
  await refusal({ dir, session }, "AMBIGUOUS_SESSION", () => session.rewind({ to: "HEAD" }));
  await b.release(lease);
  await session.rewind({ to: "HEAD" });
});
