import { join } from "node:path";
import { Database } from "../../packages/store/src/database.ts";
import type { TestHome } from "../support/home.ts";

/** The tables of a home's store that have any row, besides those of objects, which are for `gc`, and the home's key. */
export function filledTables({ home }: TestHome) {
  const database = new Database(join(home, "store.db"));
  try {
    return database
      .column<string>("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name")
      .filter(
        (name) =>
          !/^(sqlite_|objects$|packs$|loans$|secret_key$)/.test(name) && database.get(`SELECT 1 FROM ${name} LIMIT 1`),
      );
  } finally {
    database.close();
  }
}
