import { join } from "node:path";
import { type Action, EMPTY_TREE, writeOp } from "@respool/model";
import { type Log, Store, sessionIdOf } from "@respool/store";
import { onTestFinished } from "vitest";
import { tempDir } from "./files.ts";

/** A store that is closed when the test ends. Opening the same path again sees only what was committed. */
export function openStore(path = join(tempDir(), "store.db")) {
  const store = new Store(path);
  onTestFinished(() => store.close());
  return store;
}

export function opAfter(store: Store, parents: string[], action: Action) {
  return writeOp(store.objects, { parents, branch: "main", author: "a", time: 0 }, action);
}

export function messageAfter(store: Store, parent: string, text: string) {
  return opAfter(store, [parent], {
    kind: "message.appended",
    body: { role: "user", content: [{ type: "text", text }] },
  });
}

export function startLog(store: Store) {
  const root = opAfter(store, [], { kind: "session.started", body: { tree: EMPTY_TREE, nonce: "" } });
  return store.transaction(() => {
    const log = store.sessions.create(sessionIdOf(root.id));
    log.append(root);
    return { log, root };
  });
}

/** Appends messages at the head of `main`, in one transaction. */
export function appendMessages(store: Store, log: Log, texts: string[]) {
  return store.transaction(() =>
    texts.map((text) => log.append(messageAfter(store, log.branch("main")?.heads[0] ?? "", text)).id),
  );
}
