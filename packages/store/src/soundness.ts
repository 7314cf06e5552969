import { messageOf } from "@respool/model";
import { Database } from "./database.ts";
import { MIGRATIONS } from "./migrations.ts";

/** What SQLite finds wrong with its own file, and the tables and indexes that are not as their format made them. */
export function faultsIn(database: Database, most = 20): string[] {
  try {
    const lines = database.column<string>(`PRAGMA integrity_check(${most})`).flatMap((text) => text.split("\n"));
    const faults = lines.filter((line) => line !== "ok" && !line.startsWith("***"));
    return (faults.length > 0 ? faults : alteredIn(database)).slice(0, most);
  } catch (error) {
    return [messageOf(error instanceof Error && error.cause ? error.cause : error)];
  }
}

function alteredIn(database: Database): string[] {
  const [format] = database.column<number>("PRAGMA user_version");
  const model = new Database(":memory:");
  try {
    for (const step of MIGRATIONS.slice(0, format)) model.exec(step);
    const found = definitionsIn(database);
    const altered = [...definitionsIn(model)].filter(([name, sql]) => found.get(name) !== sql);
    return altered.map(([name]) => `the definition of ${name} is missing or altered`);
  } finally {
    model.close();
  }
}

function definitionsIn(database: Database): Map<string, string | null> {
  const rows = database.all<{ name: string; sql: string | null }>("SELECT name, sql FROM sqlite_schema");
  return new Map(rows.map(({ name, sql }) => [name, sql]));
}
