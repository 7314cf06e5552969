import { afterAll, expect, test } from "vitest";
import { chat, failure } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { conversation, LINES } from "./world.ts";

const home = new TestHome(undefined, afterAll);

/** `idea` has edited the end of `f` and added `g`; `main`, which is checked out, has edited its start. */
async function forked() {
  const world = await conversation(home, { f: LINES });
  const { session, say } = world;
  await say("m1");
  await session.branch({ name: "idea" });
  await session.switch({ to: "idea" });
  await say("i1", { f: "1\n2\n3\n4\nI\n" });
  await say("i2", { g: "g" });
  await session.switch({ to: "main" });
  await say("m2", { f: "M\n2\n3\n4\n5\n" });
  return world;
}

const MAIN = { chat: ["m1", "m2"], files: { f: "M\n2\n3\n4\n5\n" } };
const BOTH = { chat: ["m1", "m2", "i1", "i2"], files: { f: "M\n2\n3\n4\nI\n", g: "g" } };

test("a switch moves chat and files, and leaves uncaptured work on the branch that it left", async () => {
  const { session, dir, state } = await forked();
  write(dir, { unsaved: "x" });
  await session.switch({ to: "idea" });
  expect(await state()).toEqual({ chat: ["m1", "i1", "i2"], files: { f: "1\n2\n3\n4\nI\n", g: "g" } });
  await session.switch({ to: "main" });
  expect(await state()).toEqual({ ...MAIN, files: { ...MAIN.files, unsaved: "x" } });
});

test("branches work with no folder", async () => {
  const client = await home.connect();
  const session = client.session((await client.init()).session);
  await session.branch({ name: "side" });
  await session.switch({ to: "side" });
  await session.append({ role: "user", content: "on the side" });
  await session.switch({ to: "main" });
  expect(await chat(session)).toEqual([]);
  await session.merge({ from: "side" });
  expect(await chat(session)).toEqual(["on the side"]);
});

test("a deleted branch keeps its ops, and its name can start afresh elsewhere", async () => {
  const { session, state } = await forked();
  const { was } = await session.deleteBranch("idea");
  expect((await session.branches()).branches.map(({ name }) => name)).toEqual(["main"]);
  expect((await failure(session.switch({ to: "idea" }))).code).toBe("UNKNOWN_BRANCH");
  expect(await chat(session, was)).toEqual(["m1", "i1", "i2"]);
  await session.branch({ name: "idea" });
  await session.switch({ to: "idea" });
  expect(await state()).toEqual(MAIN);
  for (const name of ["idea", "main"]) expect((await failure(session.deleteBranch(name))).code).toBe("BRANCH_IN_USE");
  expect((await failure(session.branch({ name: "main" }))).code).toBe("BRANCH_EXISTS");
});

test("a merge that was undone or rewound can be made again", async () => {
  const { session, state } = await forked();
  const { head } = await session.status();
  for (const takeBack of [() => session.undo(), () => session.rewind({ to: head })]) {
    await session.merge({ from: "idea" });
    expect(await state()).toEqual(BOTH);
    await takeBack();
    expect(await state()).toEqual(MAIN);
  }
  await session.merge({ from: "idea", only: "files" });
  expect(await state()).toEqual({ ...BOTH, chat: MAIN.chat });
  await session.merge({ from: "idea" });
  expect(await state()).toEqual(BOTH);
});

test("a later merge takes only what is new, and brings back nothing that was summarised or deleted", async () => {
  const { session, say, state } = await forked();
  await session.merge({ from: "idea", summary: "S" });
  await say("m3", { g: null });
  await session.append({ role: "user", content: "i3", branch: "idea" });
  await session.merge({ from: "idea" });
  expect(await state()).toEqual({ chat: ["m1", "m2", "S", "m3", "i3"], files: { f: BOTH.files.f } });
});

test("overlapping edits leave a conflict, which an undo takes away", async () => {
  const { session, say, state } = await forked();
  await say("m3", { f: "M\n2\n3\n4\nother\n" });
  const before = await state();
  expect((await session.merge({ from: "idea" })).conflicts).toMatchObject([{ path: "f", sides: 2 }]);
  expect((await state()).files.f).toMatch(/^M\n2\n3\n4\n<{7}/);
  await session.undo();
  expect([await state(), (await session.status()).conflicts]).toEqual([before, []]);
});

test("a rebase makes each replayed message a point with its own files, and is undone as one", async () => {
  const { session, state, client } = await forked();
  await session.switch({ to: "idea" });
  const before = await state();
  await session.rebase({ onto: "main" });
  expect(await state()).toEqual(BOTH);
  await session.rewind({ to: "HEAD~1" });
  expect(await state()).toEqual({ chat: ["m1", "m2", "i1"], files: { f: BOTH.files.f } });
  await session.undo();
  await session.undo();
  expect(await state()).toEqual(before);
  await session.redo();
  await session.switch({ to: "main" });
  await session.merge({ from: "idea" });
  expect(await state()).toEqual(BOTH);
  expect(await client.verify({ rebuild: true })).toMatchObject({ problems: [] });
});

test("a pick brings just its messages' file changes", async () => {
  const { session, state } = await forked();
  await session.pick({ range: "idea~1..idea" });
  expect(await state()).toEqual({ chat: ["m1", "m2", "i2"], files: { ...MAIN.files, g: "g" } });
});

test("picking `main..idea` keeps what main did since the fork", async () => {
  const { session, state } = await forked();
  await session.pick({ range: "main..idea" });
  expect(await state()).toEqual(BOTH);
});

test("a plan for the messages after another branch's tip keeps that branch's files out", async () => {
  const { session, state } = await forked();
  await session.switch({ to: "idea" });
  const { plan } = await session.plan({ from: "main" });
  await session.rebase({ plan: plan.replace("pick", "drop"), from: "main" });
  expect(await state()).toEqual({ chat: ["m1", "i2"], files: { f: LINES, g: "g" } });
});

async function planned() {
  const world = await conversation(home);
  for (const name of ["a", "b", "c", "d", "e"]) await world.say(name, { [name]: name });
  const { plan } = await world.session.plan({ from: "HEAD~4" });
  const lines = plan.split("\n");
  const [b, c, d, e] = lines.map((line) => line.split(" ")[1]);
  return { ...world, lines, ids: { b, c, d, e }, footer: lines.slice(4).join("\n") };
}

test("a plan reorders, rewords, squashes and drops, and the files go with their messages", async () => {
  const { session, state, lines, ids, footer } = await planned();
  expect(lines[0]).toMatch(/^pick \w+ +# +\d+ tokens +user: b$/);
  await session.rebase({
    plan: `reword ${ids.e}\n> two\n> lines\npick ${ids.b}\nsquash ${ids.d}\ndrop ${ids.c}\n${footer}`,
  });
  expect(await state()).toEqual({ chat: ["a", "two\nlines", "b\n\nd"], files: { a: "a", b: "b", d: "d", e: "e" } });
  await session.rewind({ to: "HEAD~1" });
  expect((await state()).files).toEqual({ a: "a", e: "e" });
});

test("a plan drops a line that was deleted, and keeps a message that came after it was written", async () => {
  const { session, say, state, lines } = await planned();
  await say("late", { late: "x" });
  const { warnings } = await session.rebase({ plan: lines.toSpliced(3, 1).join("\n") });
  expect(await state()).toEqual({
    chat: ["a", "b", "c", "d", "late"],
    files: { a: "a", b: "b", c: "c", d: "d", late: "x" },
  });
  expect(warnings).toEqual([expect.stringContaining("1 line was missing")]);
});

test("a bad plan names its line, and changes nothing", async () => {
  const { session, ids } = await planned();
  const before = await session.log({ all: true });
  for (const line of [`edit ${ids.c}`, "pick", "pick ffffffff", `pick ${ids.b}`, `reword ${ids.c}`, "> text"]) {
    const error = await failure(session.rebase({ plan: `pick ${ids.b}\n${line}` }));
    expect(error, line).toMatchObject({ code: "BAD_PLAN", message: expect.stringContaining("Line 2") });
  }
  for (const plan of ["# nothing", `squash ${ids.b}`])
    expect((await failure(session.rebase({ plan }))).code).toBe("BAD_PLAN");
  expect(await session.log({ all: true })).toEqual(before);
});

test("the log still shows a compaction that a later plan did not touch", async () => {
  const { session, ids } = await planned();
  const { op } = await session.compact({ range: `..${ids.b}`, summary: "S" });
  await session.rebase({ plan: `pick ${ids.e}\npick ${ids.d}` });
  expect(await chat(session)).toEqual(["S", "c", "e", "d"]);
  expect((await session.log()).ops.map(({ id }) => id)).toContain(op);
});
