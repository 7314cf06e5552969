import { expect, test } from "vitest";
import { chat, say } from "../support/chat.ts";
import { read } from "../support/files.ts";
import { twoTurns } from "./two-turns.ts";
import { World } from "./world.ts";

const world = new World();

/** `idea` and `main` have each set `a.txt` and said one more message. `main` is checked out. */
async function forked() {
  const project = await twoTurns(world);
  const { session, write } = project;
  await session.branch({ name: "idea" });
  await session.switch({ to: "idea" });
  write({ "a.txt": "idea\n" });
  await say(session, "on idea");
  await session.switch({ to: "main" });
  write({ "a.txt": "main\n" });
  await say(session, "on main");
  return project;
}

/** A log without its ids, times and authors, and with single spaces after the graph. */
function outline(log: string) {
  return log
    .trimEnd()
    .split("\n")
    .map((row) => row.replace(/\w{8} \d\d:\d\d +dev +(.*)/, (_, rest) => rest.replace(/ +/g, " ")))
    .map((row) => row.replace(/\b[0-9a-f]{8}\b/g, "ID"));
}

test("a branch is made, switched to, listed, deleted, and brought back as its deletion says", async () => {
  const { run, json, state } = await twoTurns(world);
  expect(await json(["switch", "-c", "retry", "HEAD~1"])).toMatchObject({ branch: "retry" });
  expect(await state()).toEqual({ chat: ["first", "second"], file: "1" });
  expect((await run(["branch"])).stdout).toMatch(/^ {2}main +\w{8} +3 messages\n\* retry +\w{8} +2 messages, in /);
  expect((await run(["switch", "main"])).stdout).toContain("Switched to branch main: 1 message added, 1 file changed.");

  const [, again = ""] = /`respool (branch .*)`/.exec((await run(["branch", "-d", "retry"])).stdout) ?? [];
  await run(again.split(" "));
  expect((await json(["context", "--branch", "retry"])).messages).toHaveLength(2);
});

test("a merge lists its conflicts and exits 0, and undo and redo name it", async () => {
  const { run, state } = await forked();
  const merged = await run(["merge", "idea", "--summary", "-"], { input: "in short" });
  expect(merged).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Merged idea.*Conflicts:\n {2}a\.txt /s) });
  expect((await state()).chat.slice(3)).toEqual(["on main", "in short"]);
  expect((await run(["context", "--last", "1"])).stdout).toMatch(/^\w{8} summary \(dev\)\n {4}in short\n$/);

  expect((await run(["undo"])).stdout).toMatch(/^Undid the merge of idea: 1 message removed/);
  expect((await state()).file).toBe("main\n");
  expect((await run(["redo"])).stdout).toMatch(/^Redid the merge of idea:/);
});

test("the graph draws what a merge brought in, and passes over what was rewound", async () => {
  const { run, session } = await forked();
  const { op } = await session.merge({ from: "idea", only: "chat" });
  await say(session, "regretted");
  await session.rewind({ to: op });
  expect(outline((await run(["log", "--graph", "-n", "8"])).stdout)).toEqual([
    "@   rewind to ID: 1 message removed",
    "○   merge of idea, chat only: 1 message added",
    "├─╮",
    "│ ○ user (idea) on idea",
    "│ ○ files (idea) M a.txt",
    "│ ○ branch (idea) created from ID",
    "○ │ user on main",
    "○ │ files M a.txt",
    "├─╯",
    "○   assistant done",
  ]);
});

test("--branch rebases a branch that is not checked out, and the log tells it", async () => {
  const { run, json, session, dir } = await forked();
  expect(await json(["--branch", "idea", "rebase", "main"])).toMatchObject({ conflicts: [{ path: "a.txt" }] });
  expect((await chat(session, "idea")).slice(3)).toEqual(["on main", "on idea"]);
  expect(read(dir, "a.txt")).toBe("main\n");
  expect(outline((await run(["log", "--graph", "--all", "-n", "5"])).stdout)).toEqual([
    "○ rebase (idea) onto ID done",
    "○ user (idea) (replayed, 1 file changed) on idea",
    "○ rebase (idea) starts again from ID",
    "@ user on main",
    "○ files M a.txt",
  ]);
});

test("pick replays a range, and offers no undo once there is nothing to replay", async () => {
  const { run, session } = await twoTurns(world);
  await session.branch({ name: "idea" });
  await session.append({ role: "user", content: "aside", branch: "idea" });
  expect((await run(["pick", "idea~1..idea"])).stdout).toContain("1 message added");
  expect((await run(["pick", "idea~1..idea"])).stdout).not.toContain("undo");
  expect((await chat(session)).slice(3)).toEqual(["aside"]);
});

test("a task's worker records on its branch, and whoever waits gets the result", async () => {
  const { run, json, session, dir } = await twoTurns(world);
  expect(await json(["task", "start", "audit", "--prompt", "look"])).toMatchObject({ branch: "task/audit" });
  const waiting = world.start(["task", "wait", "audit"], { cwd: dir });
  await run(["append", "--branch", "task/audit", "--role", "assistant", "found \x1b[2J"]);
  expect((await run(["task", "list"])).stdout).toMatch(/^audit +running /);
  await run(["task", "finish", "audit"]);

  expect(await waiting.done).toMatchObject({ code: 0, stdout: expect.stringContaining("found \\x1b[2J") });
  expect((await chat(session)).slice(3)).toEqual(['Task "audit" finished:\n\nfound \x1b[2J']);

  await session.startTask({ name: "doomed" });
  await run(["task", "finish", "doomed", "-", "--failed"], { input: "no network" });
  const failed = await run(["task", "wait", "doomed", "--json"]);
  expect([failed.code, JSON.parse(failed.stdout).content[0].text]).toEqual([1, 'Task "doomed" failed:\n\nno network']);
});
