import { expect, test } from "vitest";
import { chat } from "../support/chat.ts";
import { read, write } from "../support/files.ts";
import { refusal } from "../support/refusal.ts";
import { sharedHome } from "./talk.ts";

const { talk } = sharedHome();

/** On main, which has `a m`. The branch `side` has `a x y`. */
async function diverged() {
  const t = await talk("a");
  const side = await t.fork("side", "x y");
  await t.on("main", "m");
  return Object.assign(t, { side, merge: (body = {}) => t.session.merge({ from: "side", ...body }) });
}

const lines = (first, last) => `${first}\n2\n3\n4\n${last}\n`;

test("a merge brings messages and files, and a second brings only what is new", async () => {
  const t = await diverged();
  const { op } = await t.merge();
  await t.holds("a m x y");
  expect(await t.merge()).toMatchObject({ op, changed: [], warnings: [expect.stringContaining("nothing")] });
  await t.on("side", "z");
  await t.on("main");
  await t.merge();
  await t.holds("a m x y z");
});

test("a summary takes the messages' place, and a later merge does not bring them", async () => {
  const t = await diverged();
  await t.merge({ summary: "S" });
  await t.merge();
  await t.holds("a m S", "a m x y");
});

test.each([
  ["files", "a m", "a m x y"],
  ["chat", "a m x y", "a m"],
])("`only: %s` leaves the other half for a later merge", async (only, messages, files) => {
  const t = await diverged();
  await t.merge({ only });
  await t.holds(messages, files);
  await t.merge();
  await t.holds("a m x y");
});

test("a summary with no chat, an unknown source and a stale head are refused", async () => {
  const t = await diverged();
  await refusal(t, "BAD_REQUEST", () => t.merge({ only: "files", summary: "S" }));
  await refusal(t, "UNKNOWN_REF", () => t.merge({ from: "none" }));
  await refusal(t, "HEAD_MOVED", () => t.merge({ ifHead: t.ops[0] }));
});

test("files merge by line with uncaptured work, and an overlap is a conflict until it is undone", async () => {
  const t = await talk("", { f: lines(1, 5), g: "old\n" });
  await t.fork("side");
  await t.edit("theirs", { f: lines("one", 5), g: "theirs\n" });
  await t.on("main");
  write(t.dir, { f: lines(1, "five"), g: "ours\n" });
  expect((await t.session.merge({ from: "side" })).conflicts).toMatchObject([{ path: "g" }]);
  expect(read(t.dir, "f")).toBe(lines("one", "five"));
  expect(read(t.dir, "g")).toMatch(/^<{7}.*ours.*>{7}/s);
  await t.session.undo();
  await t.holds("", "f g");
  expect([read(t.dir, "f"), read(t.dir, "g")]).toEqual([lines(1, "five"), "ours\n"]);
});

test("after a criss-cross, each side's later edits to what both merged are kept", async () => {
  const t = await talk("", { f: "0\n", g: "0\n" });
  await t.fork("side");
  await t.edit("x", { f: "1\n" });
  await t.on("main");
  const m = await t.edit("m", { g: "1\n" });
  await t.session.merge({ from: "side" });
  await t.edit("n", { f: "0\n", g: "2\n" });
  await t.on("side");
  await t.session.merge({ from: m });
  await t.steps("y");
  await t.on("main");
  await t.session.merge({ from: "side" });
  await t.holds("m x n y", "f g y");
  expect([read(t.dir, "f"), read(t.dir, "g")]).toEqual(["0\n", "2\n"]);
});

const takeBack = {
  undone: (t) => t.session.undo(),
  rewound: (t, op) => t.session.rewind({ to: op, before: true }),
};

test.each(["undone", "rewound"])("a merge that was %s can be made again", async (how) => {
  const t = await diverged();
  await takeBack[how](t, (await t.merge()).op);
  await t.holds("a m");
  await t.merge();
  await t.holds("a m x y");
});

test.each(["undone", "rewound"])(
  "a merge that was %s after its source had merged it back can be made again",
  async (how) => {
    const t = await diverged();
    const { op } = await t.merge();
    await t.on("side", "z");
    await t.session.merge({ from: "main" });
    await t.on("main");
    await takeBack[how](t, op);
    await t.merge();
    await t.holds("a m x y z");
  },
);

test("a merge that was redone stands", async () => {
  const t = await diverged();
  await t.merge();
  await t.session.undo();
  await t.session.redo();
  await t.session.drop({ range: "HEAD~1" });
  await t.merge();
  await t.holds("a m y", "a m x y");
});

test("what was dropped, summarised or deleted is not brought back", async () => {
  const t = await diverged();
  await t.merge();
  await t.session.drop({ range: t.ops[0] });
  await t.session.compact({ range: "HEAD~2..", summary: "S" });
  write(t.dir, { x: null });
  await t.session.checkpoint();
  await t.on("side", "z");
  await t.session.compact({ range: `..${t.side[1]}`, summary: "T" });
  await t.on("main");
  await t.merge();
  await t.holds("m S z", "a m y z");
});

test("a message that was picked, or a task's result, is not brought back once dropped", async () => {
  const t = await diverged();
  await t.session.pick({ range: t.side[0] });
  await t.session.finishTask((await t.session.startTask()).name);
  await t.on("side");
  await t.session.merge({ from: "main" });
  await t.on("main");
  await t.session.drop({ range: "HEAD~2.." });
  await t.merge();
  await t.holds("a m y", "a m x y");
});

test("what this branch rewound stays out, with a warning, when a branch that built on it is merged", async () => {
  const t = await talk("a b");
  await t.fork("side", "x");
  await t.on("main");
  await t.session.rewind({ to: "HEAD~1" });
  expect((await t.session.merge({ from: "side" })).warnings).toEqual([expect.stringContaining("1 message")]);
  await t.session.merge({ from: "side" });
  await t.holds("a x");
});

test("a branch that only keeps what was rewound brings it back", async () => {
  const t = await talk("a b c");
  await t.session.branch({ name: "kept" });
  await t.session.rewind({ to: "HEAD~2" });
  await t.steps("m");
  await t.session.merge({ from: "kept" });
  await t.holds("a m b c");
});

test("a source that rewound shared messages takes away neither them nor their files", async () => {
  const t = await talk("a b");
  await t.fork("side");
  await t.session.rewind({ to: "HEAD~1" });
  await t.steps("x");
  await t.on("main");
  await t.session.merge({ from: "side" });
  await t.holds("a b x");
  expect(await chat(t.session, "side")).toEqual(["a", "x"]);
});
