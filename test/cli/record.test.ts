import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { read } from "../support/files.ts";
import { World } from "./world.ts";

const world = new World();

test("init records the working directory, and writes nothing in it", async () => {
  const dir = world.folder({ "a.txt": "one\n" });
  const { session, head } = await world.json(["init", "--name", "first"], { cwd: dir });

  const recorded = world.client.session(session);
  expect(await recorded.status()).toMatchObject({ name: "first", dir, head, branch: "main" });
  expect(Buffer.from(await recorded.file("a.txt")).toString()).toBe("one\n");
  expect(readdirSync(dir)).toEqual(["a.txt"]);
});

test("init takes a folder relative to -C, and prints an id that --session accepts", async () => {
  const outer = world.folder({ "inner/a.txt": "" });
  const { stdout } = await world.run(["-C", outer, "init", "inner"]);
  const id = /^Started session (\S+) in /.exec(stdout)?.[1];
  expect(await world.json(["status", "--session", `${id}`])).toMatchObject({ dir: join(outer, "inner") });
});

test("append captures first, from a subfolder too", async () => {
  const { dir, write, session } = await world.project();
  write({ "sub/new.txt": "x" });
  const { stdout } = await world.run(["append", "--role", "user", "hello"], { cwd: join(dir, "sub") });

  const [message] = (await session.context()).messages;
  expect(message).toMatchObject({ role: "user", content: [{ type: "text", text: "hello" }] });
  expect(stdout).toBe(`Appended user message ${message.op.slice(0, 8)}, with 1 file change:\n  A sub/new.txt\n`);
});

test("append reads standard input verbatim", async () => {
  const { json, session } = await world.project();
  const text = `${"資料\n".repeat(50_000)}end\n`;
  const { op } = await json(["append", "--role", "assistant", "-"], { input: text });
  expect((await session.show(op)).content).toEqual([{ type: "text", text }]);
});

test("--author overrules RESPOOL_AUTHOR, before or after the command", async () => {
  const { run, session } = await world.project();
  const env = { RESPOOL_AUTHOR: "from-env" };
  await run(["append", "--role", "user", "1"], { env });
  await run(["--author", "before", "append", "--role", "user", "2"], { env });
  await run(["append", "--role", "user", "--author", "after", "--", "--json"], { env });

  const { messages } = await session.context();
  expect(messages.map(({ author }) => author)).toEqual(["from-env", "before", "after"]);
  expect(messages[2].content).toEqual([{ type: "text", text: "--json" }]);
});

test("--session overrules RESPOOL_SESSION, which overrules the most recently active", async () => {
  const { dir, json, session } = await world.project();
  const second = (await world.client.init({ dir })).session;
  const env = { RESPOOL_SESSION: session.id };
  expect((await json(["status"])).session).toBe(second);
  expect((await json(["status"], { env })).session).toBe(session.id);
  expect((await json(["status", "--session", second], { env })).session).toBe(second);
});

test("checkpoint makes a label that works as a ref, and warns on stderr of what it skipped", async () => {
  const { dir, run, session, write } = await world.project();
  write({ "a.txt": "x" });
  execFileSync("mkfifo", [join(dir, "pipe")]);
  const { stdout, stderr } = await run(["checkpoint", "good", "--scan", "--json"]);

  const reply = JSON.parse(stdout);
  expect(reply).toMatchObject({ changed: [{ path: "a.txt" }], skipped: [{ path: "pipe" }] });
  expect((await session.show("good")).id).toBe(reply.op);
  expect(stderr).toMatch(/^warning: Skipped pipe: /);
});

test("materialize writes files and conversation at paths relative to -C", async () => {
  const { dir, session, write } = await world.project({ "a.txt": "old" });
  const { op } = await session.append({ role: "user", content: "then" });
  write({ "a.txt": "new" });
  const target = world.folder();
  const args = ["-C", target, "--session", session.id, "materialize", op, "out", "--context", "chat.json"];
  expect((await world.run(args)).stdout).toMatch(/^Wrote 1 file of /);

  expect(read(target, "out/a.txt")).toBe("old");
  expect(JSON.parse(read(target, "chat.json")).messages).toMatchObject([{ op }]);
  expect(read(dir, "a.txt")).toBe("new");
});

test("materialize refuses a folder that has files", async () => {
  const { json } = await world.project({ "a.txt": "" });
  const target = world.folder();
  mkdirSync(join(target, "mine"));
  expect((await json(["materialize", "HEAD", target])).error.code).toBe("FOLDER_NOT_EMPTY");
  expect(existsSync(join(target, "a.txt"))).toBe(false);
});
