import { hashOf } from "@respool/model";
import { expect, test } from "vitest";
import { Random } from "../../../test/support/random.ts";
import { openStore } from "../../../test/support/store.ts";
import type { Store } from "./store.ts";

const storedBytes = (store: Store) =>
  store.transaction(() => {
    store.objects.flush();
    return store.database.column<number>("SELECT sum(length(data)) FROM objects")[0] ?? 0;
  });

test.each([0, 1, 200, 9000, 262_144, 262_145, 3_000_000])(
  "%i bytes come back the same, however they were written",
  (size) => {
    const content = new Random(size).bytes(size);
    const [whole, streamed] = [openStore(), openStore()];
    whole.transaction(() => whole.objects.put(content));
    const writer = streamed.objects.writer();
    for (let at = 0; at < size; at += 70_001) writer.write(content.subarray(at, at + 70_001));
    expect(streamed.transaction(() => writer.end())).toEqual({ hash: hashOf(content), size });
    for (const store of [whole, streamed])
      expect(openStore(store.database.path).objects.get(hashOf(content)).equals(content)).toBe(true);
  },
);

test("an insertion in a large file stores only the chunks around it", () => {
  const store = openStore();
  const content = new Random(1).bytes(4_000_000);
  store.objects.put(content);
  const before = storedBytes(store);
  store.objects.put(
    Buffer.concat([content.subarray(0, 1_000_000), Buffer.from("inserted"), content.subarray(1_000_000)]),
  );
  expect(storedBytes(store) - before).toBeLessThan(200_000);
});

test("damage is an error and never wrong content, and writing the content again mends it", () => {
  const store = openStore();
  const content = Buffer.from("the original");
  const hash = store.transaction(() => store.objects.put(content));
  store.database.run("UPDATE objects SET data = ?", Buffer.from("the imposter"));
  expect(() => store.objects.get(hash)).toThrow("does not match its hash");
  expect(store.objects.isIntact(hash)).toBe(false);
  store.transaction(() => store.objects.put(content, true));
  expect(store.objects.get(hash)).toEqual(content);
});

test("objects of a failed transaction join the next one", () => {
  const store = openStore();
  const hash = store.objects.put(Buffer.from("kept"));
  const failing = () =>
    store.transaction(() => {
      store.objects.flush();
      throw new Error("disk full");
    });
  expect(failing).toThrow("disk full");
  store.transaction(() => {});
  expect(openStore(store.database.path).objects.has(hash)).toBe(true);
});
