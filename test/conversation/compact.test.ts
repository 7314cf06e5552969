import { afterAll, expect, test } from "vitest";
import { chat, failure } from "../support/chat.ts";
import { TestHome } from "../support/home.ts";
import { call, conversation, expectValid, result, useTool } from "./world.ts";

const home = new TestHome(undefined, afterAll);

test("a reply that calls two tools keeps one result for each call, whatever is compacted, dropped or rewound", async () => {
  const { session, say } = await conversation(home);
  const ops = [await say("request")];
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
      await expectValid(session);
      expect([0, 3]).toContain((await chat(session)).filter((text) => text.startsWith("tool-")).length);
      await session.undo();
    }
    await session.rewind({ to });
    await expectValid(session);
    const exported = JSON.stringify(await session.context({ format: "anthropic" }));
    expect(exported.split("Interrupted").length - 1).toBe([0, 2, 1, 0, 0][end]);
    await session.undo();
    expect(await chat(session)).toEqual(whole);
  }
  expect((await session.drop({ range: ops[2] })).warnings).toEqual([expect.stringContaining("widened by 2")]);
});

test("rewinding from a compaction to turn eight gives turns one to eight in full, and their files", async () => {
  const { session, say, state } = await conversation(home);
  const turns = Array.from({ length: 10 }, (_, index) => `turn ${index + 1}`);
  const ops: string[] = [];
  for (const turn of turns) ops.push(await say(turn, { f: turn }));
  await session.compact({ range: "..HEAD", summary: "S" });
  expect(await state()).toEqual({ chat: ["S"], files: { f: "turn 10" } });
  await session.rewind({ to: ops[7] });
  expect(await state()).toEqual({ chat: turns.slice(0, 8), files: { f: "turn 8" } });
});

test("compacting a range that holds a summary leaves one summary, in the range's place", async () => {
  const { session, say } = await conversation(home);
  const ops: string[] = [];
  for (const text of ["1", "2", "3", "4", "5", "6"]) ops.push(await say(text));
  await session.compact({ range: `${ops[1]}..${ops[3]}`, summary: "first summary" });
  await session.compact({ range: `${ops[0]}..${ops[4]}` });
  expect(await chat(session)).toEqual(["1", expect.stringContaining("first summary"), "6"]);
  // HEAD is now the op of a summary further up, and still means the end.
  await session.drop({ range: "HEAD~1..HEAD" });
  expect(await chat(session)).toEqual(["1", expect.stringContaining("first summary")]);
  expect((await failure(session.drop({ range: ops[2] }))).code).toBe("BAD_RANGE");
  expect((await session.show(ops[2])).content).toEqual([{ type: "text", text: "3" }]);
});

test("U+2028 and half an emoji stay one message as recorded, and reach a model well formed", async () => {
  const { session, say } = await conversation(home);
  await say("line\u2028break \ud83d");
  await useTool(session, call("c", "echo", { "\ud83d": "\udc00" }), "cut \ud83d");
  expect((await chat(session))[0]).toBe("line\u2028break \ud83d");
  await expectValid(session);
  expect((await session.context({ format: "markdown" })).text?.isWellFormed()).toBe(true);
});

test("the digest names the requests, the conclusions, the files touched and the commands that failed", async () => {
  const { session, say } = await conversation(home);
  await say("Fix the parser");
  await useTool(session, call("1", "bash", { command: "npm test" }), "SyntaxError at 7", true);
  await say("Keep it small", { "src/parser.ts": "fixed" });
  await session.append({ role: "assistant", content: "The lexer was at fault." });
  const [{ summary }] = (await session.compact({ range: "..HEAD" })).ranges;
  for (const part of [
    "Fix the parser",
    "Keep it small",
    "The lexer was at fault.",
    "src/parser.ts",
    "npm test",
    "SyntaxError at 7",
  ])
    expect(summary).toContain(part);
});

test("`to` takes the cheapest ranges first, keeps recent and pinned messages, and is undone as one", async () => {
  const { session, say } = await conversation(home);
  const long = (word: string) => `${word} `.repeat(1500);
  await say("Read them");
  const stale = await useTool(session, call("1", "read", { path: "a" }), long("old"));
  const pinned = await useTool(session, call("2", "read", { path: "b" }), long("kept"));
  const deadEnd = await useTool(session, call("3"), long("failed"), true);
  await useTool(session, call("4", "read", { path: "c" }), long("useful"));
  for (const [id, path] of [
    ["5", "a"],
    ["6", "b"],
  ])
    await useTool(session, call(id, "read", { path }), "short");
  await say("Now edit");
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

test("an agent sees another's messages as attributed user text, after its own open call's result", async () => {
  const { session } = await conversation(home);
  await session.append({ role: "user", content: "go", author: "ada" });
  await session.append({ role: "assistant", content: [call("c")], author: "ada" });
  await session.append({ role: "assistant", content: "I renamed it", author: "bob" });
  await session.append({ role: "tool", content: [result("c")], author: "ada" });
  expect((await session.context({ format: "openai", as: "ada" })).messages).toMatchObject([
    { role: "user", content: "go" },
    { role: "assistant", tool_calls: [{ id: "c" }] },
    { role: "tool", tool_call_id: "c" },
    { role: "user", content: "[bob] I renamed it" },
  ]);
  for (const as of ["ada", "bob", undefined]) await expectValid(session, as);
});
