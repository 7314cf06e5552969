import { expect, test } from "vitest";
import { Database } from "./database.ts";
import { Memo } from "./memo.ts";

function setUp() {
  const database = new Database(":memory:");
  database.exec("CREATE TABLE a (key PRIMARY KEY, value); CREATE TABLE b (key); INSERT INTO a VALUES ('k', 'old')");
  const reads: string[] = [];
  const memo = new Memo(database, "a", (key) => {
    reads.push(key);
    return database.column("SELECT value FROM a WHERE key = ?", key)[0];
  });
  expect(memo.get("k")).toBe("old");
  return { database, memo, reads };
}

test("an answer is read once, whatever happens to other tables", () => {
  const { database, memo, reads } = setUp();
  database.transaction(() => database.run("INSERT INTO b SELECT key FROM a"));
  expect([memo.get("k"), memo.get("none"), memo.get("none")]).toEqual(["old", undefined, undefined]);
  expect(reads).toEqual(["k", "none"]);
});

test.each([
  ["UPDATE a SET value = 'new'", "new"],
  ["update or replace a set value = 'new'", "new"],
  ["INSERT OR REPLACE INTO a VALUES ('k', 'new')", "new"],
  ["INSERT INTO a VALUES ('k', 'new') ON CONFLICT (key) DO UPDATE SET value = excluded.value", "new"],
  ["WITH gone AS (SELECT 'k') DELETE\n FROM a WHERE key IN gone RETURNING key", undefined],
])("%s ends it", (sql, value) => {
  const { database, memo } = setUp();
  database.all(sql);
  expect(memo.get("k")).toBe(value);
});

test("what a failed transaction wrote is forgotten", () => {
  const { database, memo } = setUp();
  const fail = () => {
    database.run("UPDATE a SET value = 'new'");
    expect(memo.get("k")).toBe("new");
    throw new Error("no room");
  };
  expect(() => database.transaction(fail)).toThrow("no room");
  expect(memo.get("k")).toBe("old");
});
