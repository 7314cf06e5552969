import { expect, test } from "vitest";
import { call, result, text } from "../support/blocks.ts";
import { chat, paths } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { refusal } from "../support/refusal.ts";
import { sharedHome } from "./talk.ts";

const { talk } = sharedHome();

test("a task works on its own branch, and its last reply reaches the parent once, as one message", async () => {
  const t = await talk("a");
  const { branch } = await t.session.startTask({ name: "tests", prompt: "Run them" });
  const worker = t.client.session(t.session.id, { branch, author: "bot" });
  await worker.append({ role: "assistant", content: "Running" });
  await worker.patch({ files: { report: { text: "" } } });
  await worker.append({ role: "assistant", content: "All pass" });
  await t.steps("b");
  expect(await chat(worker)).toEqual(["a", "Run them", "Running", "All pass"]);

  expect(await worker.finishTask("tests")).toMatchObject({ state: "done", delivered: true, parent: "main" });
  await refusal(t, "TASK_ENDED", () => t.session.finishTask("tests"));
  await t.steps("c");
  await t.session.merge({ from: branch, only: "files" });
  await t.holds('a b Task "tests" finished:\n\nAll pass c', "a b c report");
});

test("a result waits for every open call", async () => {
  const t = await talk("a");
  await t.add("assistant", text("go"), call("1"), call("2"));
  const { id } = await t.session.startTask();
  expect((await t.session.finishTask(id)).delivered).toBe(false);
  await t.add("tool", result("1"));
  expect((await t.session.tasks()).tasks).toMatchObject([{ delivered: false }]);
  await t.add("tool", result("2"));
  expect((await chat(t.session)).slice(2)).toEqual(["tool-result", "tool-result", 'Task "1" finished.']);
  await t.expectValid();
});

test("a call that its author has abandoned holds back no result", async () => {
  const t = await talk();
  await t.session.startTask();
  await t.add("assistant", call("1"));
  await t.session.finishTask("1");
  await t.steps("a");
  await t.holds('tool-call a Task "1" finished.', "a");
});

test("failure and cancellation are recorded, and a delivery can be undone for good", async () => {
  const t = await talk();
  for (const _ of [1, 2, 3]) await t.session.startTask();
  await t.session.finishTask("2", { outcome: "failed", result: "No disk" });
  await t.session.finishTask("task/1", { outcome: "cancelled" });
  expect(await chat(t.session)).toEqual(['Task "2" failed:\n\nNo disk', 'Task "1" was cancelled.']);
  const states = Object.fromEntries((await t.session.tasks()).tasks.map(({ name, state }) => [name, state]));
  expect(states).toEqual({ 1: "cancelled", 2: "failed", 3: "running" });
  await t.session.undo();
  await t.steps("a");
  expect(await chat(t.session)).toEqual(['Task "2" failed:\n\nNo disk', "a"]);
  await refusal(t, "UNKNOWN_TASK", () => t.session.finishTask("none"));
  await refusal(t, "BRANCH_EXISTS", () => t.session.startTask({ name: "3" }));
});

test("a client waits for its own task on the event stream", async () => {
  const t = await talk();
  for (const _ of [1, 2]) await t.session.startTask();
  const [waiting, events] = [t.session.waitForTask("2"), await t.session.events()];
  await t.session.finishTask("1");
  await t.session.finishTask("2", { outcome: "failed", result: "Why" });
  const task = await waiting;
  expect(task).toMatchObject({ name: "2", state: "failed" });
  expect((await t.session.show(task.result)).content).toEqual([text('Task "2" failed:\n\nWhy')]);
  expect(await t.session.waitForTask("2")).toEqual(task);
  expect((await events.next()).value).toMatchObject({ kind: "task.finished", task: { name: "1", outcome: "done" } });
  await events.return(undefined);
});

test("finishing in the task's own checkout captures its last changes", async () => {
  const t = await talk("a");
  await t.on((await t.session.startTask()).branch);
  write(t.dir, { last: "" });
  const { op } = await t.session.finishTask("1");
  expect(await paths(t.session, op)).toEqual(["a", "last"]);
  await t.on("main");
  await t.holds('a Task "1" finished.', "a");
});

test("a task can end after its parent was deleted, and does not revive it", async () => {
  const t = await talk("a");
  await t.fork("side");
  await t.session.startTask();
  await t.on("main");
  await t.session.deleteBranch("side");
  expect(await t.session.finishTask("1")).toMatchObject({ state: "done", delivered: false });
  expect((await t.session.branches()).branches.map(({ name }) => name)).toEqual(["main", "task/1"]);
});
