import { expect, test } from "vitest";
import { appendMessages, messageAfter, openStore, startLog } from "../../../test/support/store.ts";
import { SESSION_TABLES } from "./removal.ts";
import { Work } from "./work.ts";

/** The tables that removing a session rightly leaves alone. */
const NOT_OF_A_SESSION = {
  "it is one for the whole home": ["secret_key"],
  "gc drops what no session reaches": ["objects", "packs", "loans"],
  "they are about content, whichever session names it": ["absences", "erasing", "purged_paths"],
  "they go with their folder": ["folders", "captures", "left_alone", "intents", "roots", "stats"],
  "they pass by themselves": ["replies", "staged_worktrees", "large_paths"],
};

test("every table is cleared of a removed session, or is known to hold nothing of one", () => {
  const { database } = openStore();
  const tables = database.column<string>(
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'",
  );
  const hint = "Add the new table to removal.ts, or to NOT_OF_A_SESSION.";
  expect(tables.sort(), hint).toEqual([...SESSION_TABLES, ...Object.values(NOT_OF_A_SESSION).flat()].sort());
});

test("a removed session's key is not given out again, and its rows go without touching another's", async () => {
  const store = openStore();
  const { log, root } = startLog(store);
  const [last = ""] = appendMessages(store, log, Array.from({ length: 600 }, String)).slice(-1);
  store.transaction(() => store.sessions.remove(log.id));
  expect(() => store.transaction(() => log.append(messageAfter(store, last, "late")))).toThrow(/was removed/);
  expect(() => store.shares.put({ session: log.id, author: "late", paused: null })).toThrow(/was removed/);

  // The same session comes back before its old rows have gone, and while they are still cached.
  const again = store.transaction(() => store.sessions.create(log.id));
  expect(again.history.findPoint(last)).toBeUndefined();
  store.transaction(() => again.append(root));
  const [only = ""] = appendMessages(store, again, ["only"]);
  await store.sessions.sweep(new Work());
  const count = (table: string) => store.database.column(`SELECT count(*) FROM ${table}`)[0];
  expect(["ops", "cells", "session_keys"].map(count)).toEqual([2, 1, 1]);
  expect(again.history.cell(again.history.point(only).chat ?? 0)).toMatchObject({ message: only, length: 1 });
});

test("a removal whose commit fails changes nothing", () => {
  const store = openStore();
  const { log } = startLog(store);
  const fail = () => {
    store.sessions.remove(log.id);
    throw new Error("The disk is full.");
  };
  expect(() => store.transaction(fail)).toThrow(/full/);
  expect(appendMessages(store, store.sessions.get(log.id), ["still here"])).toHaveLength(1);
});
