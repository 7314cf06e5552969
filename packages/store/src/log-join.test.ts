import { LIMITS, parseOp } from "@respool/model";
import { expect, test } from "vitest";
import { messageAfter, opAfter, openStore, startLog } from "../../../test/support/store.ts";

function forked(count: number) {
  const store = openStore();
  const { log, root } = startLog(store);
  const texts = Array.from({ length: count }, (_, at) => messageAfter(store, root.id, `${at}`).text);
  store.transaction(() => log.receive(texts));
  return { store, log, join: store.transaction(() => log.join("main", log.heads())) };
}

test("a join is no part of the log until it is published", () => {
  const { store, log, join } = forked(2);
  expect([log.heads(), log.index.count()]).toEqual([join.parents, 3]);
  store.transaction(() => log.publish(join.id));
  expect([log.heads(), log.index.count()]).toEqual([[join.id], 4]);
});

test("a join that was handed out stays usable after later ops and a rebuild, and naming it publishes it", () => {
  const { store, log, join } = forked(2);
  const later = store.transaction(() => log.append(messageAfter(store, join.parents[0] ?? "", "later")));
  const texts = [...log.index.all()].map((id) => log.history.op(id).text);
  store.transaction(() => log.derive(texts));
  store.transaction(() => log.append(opAfter(store, [later.id], { kind: "session.rewound", body: { to: join.id } })));
  expect([...log.index.all()]).toContain(join.id);
});

test("more heads than one op can name are joined in stages that peers can read", () => {
  const { store, log, join } = forked(LIMITS.parents + 10);
  store.transaction(() => log.publish(join.id));
  expect([log.heads(), log.history.cell(join.chat ?? 0).length]).toEqual([[join.id], LIMITS.parents + 10]);
  for (const id of log.index.all()) expect(parseOp(log.history.op(id).text)).toHaveProperty("id", id);
});
