import { expect, test } from "vitest";
import { tempDir } from "../support/files.ts";
import { appendMessages, startLog } from "../support/store.ts";
import { OTHERS, testKinds } from "./kinds.ts";
import { open } from "./specimen.ts";

testKinds(OTHERS);

test("a log of several segments survives the loss of its root, of a segment, and of their rows", async () => {
  const { engine, verify } = await open(tempDir());
  const { store } = engine;
  const { log } = startLog(store);
  appendMessages(store, log, Array.from({ length: 2100 }, String));
  await engine.replica.fold();
  const [root = "", segment = ""] = store.documents.of(log.id).map(({ id }) => id);
  const [alter, forget] = [
    "UPDATE document_chunks SET data = substr(data, 9) WHERE key LIKE ? || '%'",
    "DELETE FROM documents WHERE id = ?",
  ];
  for (const [sql, id] of [
    [forget, segment],
    [forget, root],
    [alter, segment],
    [alter, root],
  ] as const) {
    store.database.run(sql, id);
    expect((await verify()).problems).toMatchObject([{ kind: "document", affects: [{ points: 1000 }] }]);
    expect(await verify({ repair: true })).toMatchObject({ ok: true, ops: 2101 });
    expect([store.documents.root(log.id), store.documents.journal(log.id)]).toEqual([root, []]);
  }
  expect(await verify({ rebuild: true })).toMatchObject({ ok: true, ops: 2101 });
});
