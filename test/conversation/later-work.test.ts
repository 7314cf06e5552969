import { expect, test } from "vitest";
import { chat, say } from "../support/chat.ts";
import { machine } from "../sync/machines.ts";

const home = machine();

test("undoing a reordering does not bring back a message that was dropped since", async () => {
  const { session } = await home.start();
  const [, two, three] = [await say(session, "1"), await say(session, "2"), await say(session, "3")];
  await session.rebase({ plan: `pick ${three}\npick ${two}\n` });
  await session.drop({ range: "HEAD~0", author: "other" });
  await session.undo();
  expect(await chat(session)).toEqual(["1", "3"]);
});

test("a merge brings a summary of new messages that its source got by a merge", async () => {
  const { session } = await home.start();
  await say(session, "shared");
  for (const name of ["far", "near"]) await session.branch({ name });
  for (const content of ["first", "second"]) await session.append({ role: "user", content, branch: "far" });
  await session.merge({ from: "far" });
  await session.compact({ range: "HEAD~1", summary: "first, in short" });
  await session.merge({ from: "main", branch: "near" });
  expect(await chat(session, "near")).toEqual(["shared", "first, in short", "second"]);
});

test("a plan keeps a message that was moved into its range meanwhile", async () => {
  const { session } = await home.start();
  const [one, two, three] = [await say(session, "1"), await say(session, "2"), await say(session, "3")];
  const plan = `reword ${three} three\n# Range: ${two}..${three}\n`;
  await session.rebase({ plan: `pick ${two}\npick ${one}\npick ${three}\n`, author: "other" });
  await session.rebase({ plan });
  expect(await chat(session)).toEqual(["2", "three", "1"]);
});

test("a task's result can be picked by its id", async () => {
  const { session } = await home.start();
  await session.branch({ name: "side" });
  const { result } = await session.finishTask((await session.startTask()).name);
  await session.pick({ range: result ?? "", branch: "side" });
  expect(await chat(session, "side")).toEqual(['Task "1" finished.']);
});

test("a merge does not bring back a task's result that was dropped", async () => {
  const { session } = await home.start();
  await session.finishTask((await session.startTask()).name);
  await session.branch({ name: "side" });
  await session.drop({ range: "HEAD" });
  await session.merge({ from: "side" });
  expect(await chat(session)).toEqual([]);
});

test("undoing a drop leaves a message where it has come back since", async () => {
  const { session } = await home.start();
  const [one] = [await say(session, "1"), await say(session, "2")];
  await session.drop({ range: one });
  await session.pick({ range: one, author: "other" });
  await session.undo();
  expect(await chat(session)).toEqual(["2", "1"]);
});
