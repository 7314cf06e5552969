import { expect, test } from "vitest";
import { call, result } from "../support/blocks.ts";
import { chat } from "../support/chat.ts";
import { read, write } from "../support/files.ts";
import { refusal } from "../support/refusal.ts";
import { sharedHome } from "./talk.ts";

const { talk } = sharedHome();

/** On main, which has `a m`. The branch `side` has `a x y z`. */
async function diverged() {
  const t = await talk("a");
  const side = await t.fork("side", "x y z");
  await t.on("main", "m");
  return Object.assign(t, { side });
}

test("a rebase gives each replayed message its files, keeps the originals, and is undone as one", async () => {
  const t = await diverged();
  await t.on("side");
  write(t.dir, { draft: "uncaptured" });
  await t.session.rebase({ onto: "main" });
  await t.holds("a m x y z", "a m x y z draft");
  expect(await t.filesByMessage()).toEqual(["a", "am", "amx", "amxy", "amxyz"]);
  expect(await chat(t.session, t.side[2])).toEqual(["a", "x", "y", "z"]);
  expect((await t.session.rebase({ onto: "main" })).warnings).toEqual([expect.stringContaining("already")]);

  await t.steps("n");
  await t.session.undo();
  await t.holds("a x y z n", "a x y z n draft");
  await t.session.redo();
  await t.holds("a m x y z n", "a m x y z n draft");
  await t.session.rewind({ to: "HEAD~3" });
  await t.holds("a m x");
});

test("a branch is rebased again and again, and then merges with nothing doubled", async () => {
  const t = await diverged();
  for (const name of ["n", "o"]) {
    await t.on("side");
    await t.session.rebase({ onto: "main" });
    await t.on("main", name);
  }
  await t.session.merge({ from: "side" });
  await t.holds("a m n o x y z");
  await t.on("side");
  await t.session.rebase({ onto: "main" });
  await t.holds("a m n o x y z");
});

test("a rebase reports a conflict, unless the branch itself had gone back on the change", async () => {
  const t = await talk("", { f: "0\n", g: "0\n" });
  await t.session.branch({ name: "side" });
  await t.edit("m", { f: "main\n", g: "main\n" });
  await t.on("side");
  await t.edit("x", { f: "side\n", g: "side\n" });
  await t.edit("y", { g: "0\n" });
  expect((await t.session.rebase({ onto: "main" })).conflicts).toMatchObject([{ path: "f" }]);
  expect(read(t.dir, "g")).toBe("main\n");
});

test("a shared message that the branch had rewound comes back from the new base with its files", async () => {
  const t = await talk("a b");
  await t.fork("side");
  await t.session.rewind({ to: "HEAD~1" });
  await t.steps("x");
  await t.session.rebase({ onto: "main" });
  await t.holds("a b x");
});

test("work that was moved to a branch by a rewind survives a rebase", async () => {
  const t = await talk("a b");
  await t.session.branch({ name: "kept" });
  await t.session.rewind({ to: "HEAD~1" });
  await t.steps("m");
  await t.on("kept");
  await t.session.rebase({ onto: "main" });
  await t.holds("a m b");
});

test("a pick brings just its range, with each message's files, once", async () => {
  const t = await diverged();
  await t.session.pick({ range: "side~2..side" });
  await t.holds("a m y z");
  expect(await t.filesByMessage()).toEqual(["a", "am", "amy", "amyz"]);
  expect((await t.session.pick({ range: "side~1" })).warnings).toEqual([expect.stringContaining("already")]);
  await t.session.undo();
  await t.holds("a m");
  await t.session.redo();
  await t.session.merge({ from: "side" });
  await t.holds("a m y z x");
});

test("`main..side` picks the branch's own work, and takes back none of main's", async () => {
  const t = await diverged();
  await t.session.compact({ range: t.ops[0], summary: "S" });
  await t.session.pick({ range: "main..side" });
  await t.holds("S m x y z", "a m x y z");
  expect((await t.filesByMessage()).slice(2)).toEqual(["amx", "amxy", "amxyz"]);
});

test("a branch's name picks its last message, whatever op came after", async () => {
  const t = await diverged();
  await t.client.session(t.session.id, { branch: "side" }).checkpoint();
  await t.session.pick({ range: "side" });
  await t.holds("a m z");
  await refusal(t, "BAD_RANGE", () => t.session.pick({ range: "side..side~1" }));
});

test.each(["kept", "rebased", "rewound"])(
  "picking a call that was %s brings its results and their files",
  async (how) => {
    const t = await talk("a");
    await t.fork("side");
    let op = await t.add("assistant", call("1"), call("2"));
    await t.add("tool", result("1"));
    write(t.dir, { made: "by the tool" });
    await t.add("tool", result("2"));
    await t.on("main", "m");
    await t.on("side");
    if (how === "rewound") await t.session.rewind({ to: t.ops[0] });
    if (how === "rebased") {
      await t.session.rebase({ onto: "main" });
      op = (await t.session.show("HEAD~2")).op;
    }
    await t.on("main");
    expect((await t.session.pick({ range: op })).warnings).toEqual([expect.stringContaining("widened by 2")]);
    await t.holds("a m tool-calltool-call tool-result tool-result", "a m made");
  },
);
