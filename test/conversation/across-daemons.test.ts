import { expect, test } from "vitest";
import { chat, failure, say } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { machine, meet, pair, pause, soon } from "../sync/machines.ts";

const homes = [machine(), machine()] as const;

test("a client waits on the event stream for a task that a peer finishes", async () => {
  const [a, b] = await pair(homes);
  await a.session.startTask({ name: "remote" });
  expect((await failure(a.session.deleteBranch("task/remote"))).code).toBe("BRANCH_IN_USE");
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
