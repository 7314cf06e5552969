import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { paths, skipped } from "../support/chat.ts";
import { read, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";

const home = new TestHome(undefined, afterAll);

/** Ignores a new file, then rewinds to before its rule. */
async function held(rule: string, path: string) {
  const started = await home.start({ a: "1" });
  write(started.dir, { ".gitignore": rule, [path]: "private" });
  await started.session.rewind({ to: started.head });
  return started;
}

test("a rewind takes a rule away, and what the rule ignored is neither touched nor captured", async () => {
  const { dir, session } = await held("local/", "local/db");
  const reply = await session.checkpoint();
  expect(existsSync(join(dir, ".gitignore"))).toBe(false);
  expect(read(dir, "local/db")).toBe("private");
  expect(await paths(session)).toEqual(["a"]);
  expect(reply.skipped).toMatchObject([{ path: "local", reason: expect.stringContaining("still ignored") }]);
});

test("a hold outlives a restart and a scan, and ends with the rule that its hint gives", async () => {
  const { dir, id } = await held("*.db", "data/[x].db");
  await home.kill();
  const session = (await home.connect()).session(id);
  const reply = await session.checkpoint({ scan: true });
  expect(await paths(session)).toEqual(["a"]);

  write(dir, { ".respoolignore": /`(.*)`/.exec(reply.skipped[0]?.hint ?? "")?.[1] ?? "" });
  expect((await session.checkpoint()).skipped).toEqual([]);
  expect(await paths(session)).toEqual([".respoolignore", "a", "data/[x].db"]);
});

test("undo returns the rule and ends the hold, and redo holds again", async () => {
  const { session } = await held(".env", ".env");
  await session.undo();
  expect(await skipped(session)).toEqual([]);
  await session.redo();
  await session.checkpoint();
  expect([await skipped(session), await paths(session)]).toEqual([[".env"], ["a"]]);
});

test("a hold is the folder's, so another session does not capture the path either", async () => {
  const { dir } = await held(".env", ".env");
  expect(await paths((await home.start({}, dir)).session)).toEqual(["a"]);
});

test.each([
  ["itself", "sub/.env", false],
  ["with its folder", "sub", false],
  ["unseen by the watcher", "sub/.env", true],
])("a hold ends when the path is deleted %s", async (_, removed, scan) => {
  const { dir, session } = await held(".env", "sub/.env");
  write(dir, { [removed]: null });
  expect((await session.checkpoint({ scan })).skipped).toEqual([]);
  write(dir, { "sub/.env": "new" });
  await session.checkpoint();
  expect(await paths(session)).toEqual(["a", "sub/.env"]);
});

test("a file that was captured and then ignored keeps its later edits through a rewind", async () => {
  const { dir, session, head } = await home.start({ notes: "1" });
  write(dir, { notes: "2" });
  await session.checkpoint();
  write(dir, { ".gitignore": "notes", notes: "never stored" });
  expect((await session.rewind({ to: head })).skipped).toMatchObject([{ path: "notes" }]);
  expect(read(dir, "notes")).toBe("never stored");
  await session.undo();
  expect([read(dir, ".gitignore"), read(dir, "notes")]).toEqual(["notes", "never stored"]);
});
