import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as Automerge from "@automerge/automerge";
import { Store } from "@respool/store";
import type { TestHome } from "../support/home.ts";

/** Every value that was ever put in a document. */
export function historyOf(document: Automerge.Doc<unknown>): string {
  return JSON.stringify(Automerge.getAllChanges(document).map(Automerge.decodeChange));
}

/** Stops a home's daemon. Gives the bytes of its files, and all that it could send: its objects and documents, decompressed. */
export async function heldBy(home: TestHome) {
  await home.stop();
  const entries = readdirSync(home.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const files = entries.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join("\n");
  const store = new Store(join(home.home, "store.db"));
  try {
    const objects = [...store.objects.hashes()].map((hash) => store.objects.get(hash).toString("latin1"));
    const documents = store.database
      .column<string>("SELECT id FROM documents")
      .map((id) => historyOf(Automerge.load(Buffer.concat(store.documents.pieces(id)))));
    return { files, sent: [...objects, ...documents, ...store.database.column("SELECT text FROM journal")].join("\n") };
  } finally {
    store.close();
  }
}

/** Those of the values that a text holds. */
export function leaks(text: string, values: readonly string[]): string[] {
  return values.filter((value) => text.includes(value));
}
