import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../../../test/support/files.ts";
import { Database } from "./database.ts";
import { prepareStore } from "./migrations.ts";

const STEPS = [
  "CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept')",
  "UPDATE notes SET text = upper(text)",
  "ALTER TABLE notes RENAME TO remarks",
];

function firstFormat() {
  const database = new Database(join(tempDir(), "store.db"));
  onTestFinished(() => database.close());
  prepareStore(database, STEPS.slice(0, 1));
  return database;
}

test("only the steps that a store lacks are taken, in order", () => {
  const database = firstFormat();
  prepareStore(database, STEPS);
  prepareStore(database, STEPS);
  expect([database.column("PRAGMA user_version"), database.column("SELECT * FROM remarks")]).toEqual([[3], ["KEPT"]]);
});

test("a step that fails takes the steps before it back too", () => {
  const database = firstFormat();
  expect(() => prepareStore(database, [...STEPS, "DROP TABLE absent"])).toThrow(/no such table: absent/);
  expect([database.column("PRAGMA user_version"), database.column("SELECT * FROM notes")]).toEqual([[1], ["kept"]]);
});
