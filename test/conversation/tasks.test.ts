import { expect, test } from "vitest";
import { chat, failure, say } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { machine, meet, pair, pause, soon } from "../sync/machines.ts";
import { call, conversation, expectValid, result } from "./world.ts";

const homes = [machine(), machine()] as const;

test("a task's result arrives as one message, and waits for an open call's result", async () => {
  const { session } = await conversation(homes[0]);
  const { branch } = await session.startTask({ name: "search", prompt: "Find it" });
  await session.append({ role: "assistant", content: "It is in a.ts", branch, author: "worker" });
  await session.append({ role: "assistant", content: [call("a"), call("b")] });
  expect((await failure(session.deleteBranch(branch))).code).toBe("BRANCH_IN_USE");
  expect(await session.finishTask("search", { author: "worker" })).toMatchObject({ state: "done", delivered: false });
  for (const id of ["a", "b"]) await session.append({ role: "tool", content: [result(id)] });
  await say(session, "next");
  expect(await chat(session)).toEqual([
    "tool-calltool-call",
    "tool-result",
    "tool-result",
    'Task "search" finished:\n\nIt is in a.ts',
    "next",
  ]);
  await expectValid(session);
  expect((await failure(session.finishTask("search"))).code).toBe("TASK_ENDED");
});

test("failure and cancellation are recorded too", async () => {
  const { session } = await conversation(homes[0]);
  const [first, second] = [await session.startTask(), await session.startTask()];
  await session.finishTask(first.name, { outcome: "failed", result: "No network" });
  await session.finishTask(second.name, { outcome: "cancelled" });
  expect(await chat(session)).toEqual(['Task "1" failed:\n\nNo network', 'Task "2" was cancelled.']);
  expect((await session.tasks()).tasks.map(({ state }) => state)).toEqual(["failed", "cancelled"]);
});

test("a client waits on the event stream for a task that a peer finishes", async () => {
  const [a, b] = await pair(homes);
  await a.session.startTask({ name: "remote" });
  const ended = a.session.waitForTask("remote");
  await soon(async () => (await b.session.tasks()).tasks).toHaveLength(1);
  await b.session.finishTask("remote", { result: "42" });
  expect(await ended).toMatchObject({ state: "done" });
  await soon(() => chat(a.session)).toEqual(['Task "remote" finished:\n\n42']);
});

test("a compaction and a merge made on both sides offline keep concurrent work, and show each message once", async () => {
  const [a, b] = await pair(homes);
  for (const text of ["1", "2", "3"]) await say(a.session, text);
  await a.session.branch({ name: "idea" });
  await a.client.session(a.id, { branch: "idea" }).patch({ files: { g: { text: "g" } } });
  await a.client.session(a.id, { branch: "idea" }).append({ role: "user", content: "idea" });
  await meet(a, b);
  await pause(a, b);
  await a.session.compact({ range: "..HEAD~1", summary: "S" });
  for (const { session } of [a, b]) await session.merge({ from: "idea" });
  write(b.dir, { h: "h" });
  await say(b.session, "meanwhile");
  await meet(a, b);
  expect(await chat(a.session)).toEqual(["S", "3", "idea", "meanwhile"]);
  expect((await a.session.tree()).entries.map(({ path }) => path)).toEqual(["g", "h"]);
});
