import { join } from "node:path";
import { hashOf } from "@respool/model";
import { Store } from "@respool/store";
import { expect, test } from "vitest";
import { failure, say } from "../support/chat.ts";
import { read, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { refusal } from "../support/refusal.ts";

const REMOVE = "DELETE FROM objects";
const CORRUPT = "UPDATE objects SET data = zeroblob(length(data))";

/** Runs a statement on one object while the daemon is stopped, and gives a client of the next daemon. */
async function damage(home: TestHome, statement: string, hash: string) {
  await home.stop();
  const store = new Store(join(home.home, "store.db"));
  store.database.run(`${statement} WHERE hash = ?`, Buffer.from(hash, "hex"));
  store.close();
  return home.connect();
}

test.each([
  ["a file's object is missing", REMOVE, "file", "OBJECT_MISSING"],
  ["a tree's object is missing", REMOVE, "tree", "OBJECT_MISSING"],
  ["a file's object is damaged", CORRUPT, "file", "STORE_DAMAGED"],
])("a rewind fails before any write when %s", async (_, statement, kind, code) => {
  const home = new TestHome();
  const { dir, id, head, session: first } = await home.start({ a: "one", z: "two" });
  const hash = kind === "file" ? hashOf("two") : (await first.tree()).tree;
  write(dir, { a: "edited", z: "edited", added: "" });
  await say(first, "later");
  const client = await damage(home, statement, hash);
  const session = client.session(id);

  await refusal({ dir, session }, code, () => session.rewind({ to: head }));
  expect((await failure(session.file("z", { at: head }))).code).toBe(code);
  const copy = home.folder();
  expect((await failure(session.materialize({ at: head, dir: copy }))).code).toBe(code);
  expect(snapshot(copy)).toEqual({});
  expect((await client.verify()).ok).toBe(false);
});

test("a file whose stored copy is damaged is stored again before a rewind replaces it", async () => {
  const home = new TestHome();
  const { dir, id, head, session: first } = await home.start({ a: "one" });
  write(dir, { a: "two" });
  await first.checkpoint();
  const session = (await damage(home, CORRUPT, hashOf("two"))).session(id);
  await session.rewind({ to: head });
  await session.undo();
  expect(read(dir, "a")).toBe("two");
});
