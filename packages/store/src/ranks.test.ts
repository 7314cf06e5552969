import { expect, test } from "vitest";
import { appendMessages, openStore, startLog } from "../../../test/support/store.ts";

test("ranks are dense though sessions share their numbers, and hold as the log grows and is derived again", () => {
  const store = openStore();
  const { log, root } = startLog(store);
  const ids = [root.id];
  const check = () => {
    expect(log.ranks.count()).toBe(ids.length);
    for (const rank of [0, 1, 1022, 1023, 1024, 1025, 2047, 2048, ids.length - 1, ids.length, 9000]) {
      const found = log.ranks.from(rank, 3);
      expect(found.map(({ id }) => id)).toEqual(ids.slice(rank, rank + 3));
      if (found[0]) expect(log.ranks.upTo(found[0].seq)).toBe(rank + 1);
    }
  };
  for (const count of [1023, 1, 700, 400]) {
    ids.push(...appendMessages(store, log, Array(count).fill("text")));
    // Rows of another session come in between.
    store.database.run(
      "INSERT INTO ops SELECT seq + 50, 99, randomblob(32), kind, branch, author, time, label, generation, parents, tree, chat, lastPosition, problem, position, text, sum FROM ops ORDER BY seq DESC LIMIT 1",
    );
    check();
  }
  const texts = ids.map((id) => log.history.op(id).text);
  store.transaction(() => log.derive(texts));
  check();
});
