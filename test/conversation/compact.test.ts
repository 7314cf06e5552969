import { expect, test } from "vitest";
import { call, result } from "../support/blocks.ts";
import { chat, failure } from "../support/chat.ts";
import { read } from "../support/files.ts";
import { sharedHome } from "./talk.ts";

const { talk } = sharedHome();

test("a reply that calls two tools keeps one result for each call, whatever is compacted, dropped or rewound", async () => {
  const t = await talk();
  const { session } = t;
  const ops = [await t.edit("request", {})];
  ops.push((await session.append({ role: "assistant", content: [call("a"), call("b")] })).op);
  for (const id of ["b", "a"]) ops.push((await session.append({ role: "tool", content: [result(id)] })).op);
  ops.push((await session.append({ role: "assistant", content: "done" })).op);
  const whole = await chat(session);

  for (const [end, to] of ops.entries()) {
    const actions = ["", ...ops.slice(0, end)].flatMap((from) => [
      () => session.compact({ range: `${from}..${to}`, summary: "S" }),
      () => session.drop({ range: `${from}..${to}` }),
    ]);
    for (const act of actions) {
      await act();
      await t.expectValid();
      expect([0, 3]).toContain((await chat(session)).filter((text) => text.startsWith("tool-")).length);
      await session.undo();
    }
    await session.rewind({ to });
    await t.expectValid();
    const exported = JSON.stringify(await session.context({ format: "anthropic" }));
    expect(exported.split("Interrupted").length - 1).toBe([0, 2, 1, 0, 0][end]);
    await session.undo();
    expect(await chat(session)).toEqual(whole);
  }
  expect((await session.drop({ range: ops[2] })).warnings).toEqual([expect.stringContaining("widened by 2")]);
});

test("rewinding from a compaction to turn eight gives turns one to eight in full, and their files", async () => {
  const t = await talk();
  const { session } = t;
  const turns = Array.from({ length: 10 }, (_, index) => `turn ${index + 1}`);
  const ops: string[] = [];
  for (const turn of turns) ops.push(await t.edit(turn, { f: turn }));
  await session.compact({ range: "..HEAD", summary: "S" });
  expect([await chat(session), read(t.dir, "f")]).toEqual([["S"], "turn 10"]);
  await session.rewind({ to: ops[7] });
  expect([await chat(session), read(t.dir, "f")]).toEqual([turns.slice(0, 8), "turn 8"]);
});

test("compacting a range that holds a summary leaves one summary, in the range's place", async () => {
  const t = await talk();
  const { session } = t;
  const ops: string[] = [];
  for (const text of ["1", "2", "3", "4", "5", "6"]) ops.push(await t.edit(text, {}));
  await session.compact({ range: `${ops[1]}..${ops[3]}`, summary: "first summary" });
  await session.compact({ range: `${ops[0]}..${ops[4]}` });
  expect(await chat(session)).toEqual(["1", expect.stringContaining("first summary"), "6"]);
  // HEAD is now the op of a summary further up, and still means the end.
  await session.drop({ range: "HEAD~1..HEAD" });
  expect(await chat(session)).toEqual(["1", expect.stringContaining("first summary")]);
  expect((await failure(session.drop({ range: ops[2] }))).code).toBe("BAD_RANGE");
  expect((await session.show(ops[2])).content).toEqual([{ type: "text", text: "3" }]);
});

test("`to` takes the cheapest ranges first, keeps recent and pinned messages, and is undone as one", async () => {
  const t = await talk();
  const { session } = t;
  const long = (word: string) => `${word} `.repeat(1500);
  await t.edit("Read them", {});
  const [stale] = await t.use("1", "read", { path: "a" }, long("old"));
  const [pinned] = await t.use("2", "read", { path: "b" }, long("kept"));
  const [deadEnd] = await t.use("3", "bash", { command: "make" }, long("failed"), true);
  await t.use("4", "read", { path: "c" }, long("useful"));
  for (const [id, path] of [
    ["5", "a"],
    ["6", "b"],
  ])
    await t.use(id, "read", { path }, "short");
  await t.edit("Now edit", {});
  await session.pin({ ref: pinned });
  const [before, { tokens, kinds }] = [await session.context(), await session.stats()];
  expect([kinds[0].name, kinds.reduce((sum, kind) => sum + kind.tokens, 0)]).toEqual(["results of read", tokens]);

  const to = Math.floor(tokens * 0.65);
  const proposal = await session.compact({ to, dryRun: true });
  expect(proposal.ranges.map(({ first, reason }) => [first, reason])).toEqual([
    [stale, "superseded reads"],
    [deadEnd, "dead ends"],
  ]);
  expect(await session.context()).toEqual(before);
  await session.compact({ to });
  expect((await session.stats()).tokens).toBeLessThanOrEqual(to);
  await session.undo();
  expect((await session.context()).messages).toEqual(before.messages);

  const kept = async () => (await session.context()).messages.some(({ op }) => op === pinned);
  expect((await session.compact({ to: 1 })).warnings).toEqual([expect.stringContaining("tokens remain")]);
  expect([await kept(), (await chat(session)).at(-1)]).toEqual([true, "Now edit"]);
  await session.unpin({ ref: pinned });
  await session.compact({ to: 1 });
  expect(await kept()).toBe(false);
});

test("the log still shows a compaction that a later plan did not touch", async () => {
  const t = await talk();
  const { session } = t;
  const [, b, , d, e] = [
    await t.edit("a", {}),
    await t.edit("b", {}),
    await t.edit("c", {}),
    await t.edit("d", {}),
    await t.edit("e", {}),
  ];
  const { op } = await session.compact({ range: `..${b}`, summary: "S" });
  await session.rebase({ plan: `pick ${e}\npick ${d}` });
  expect(await chat(session)).toEqual(["S", "c", "e", "d"]);
  expect((await session.log()).ops.map(({ id }) => id)).toContain(op);
});
