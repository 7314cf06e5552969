import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { hashOf } from "@respool/model";
import { expect, test } from "vitest";
import { Random } from "../../../../test/support/random.ts";
import { openStore } from "../../../../test/support/store.ts";
import type { Store } from "../store.ts";
import { PackReader, PackWriter } from "./index.ts";

const CONTENTS = [Buffer.alloc(0), Buffer.from("short"), Buffer.alloc(9000, "text "), new Random(1).bytes(700_000)];

function pack({ objects }: Store, contents: Buffer[]): Promise<void> {
  return objects.lend(async (list) => {
    const writer = new PackWriter(list);
    for (const content of contents) writer.put(content);
    objects.adopt(structuredClone(await writer.finish()));
  });
}

const filesOf = ({ objects: { packs } }: Store) => readdirSync(packs.dir).map((name) => join(packs.dir, name));

test("bulk content goes into one private file, once, and is read back after a restart", async () => {
  const store = openStore();
  await pack(store, CONTENTS);
  await pack(store, CONTENTS);
  store.transaction(() => {});
  expect(store.database.all("SELECT 1 FROM objects")).toEqual([]);
  expect(filesOf(store).map((file) => statSync(file).mode & 0o777)).toEqual([0o600]);
  const { objects } = openStore(store.database.path);
  for (const content of CONTENTS) expect(objects.get(hashOf(content)).equals(content)).toBe(true);
  expect(objects.has(hashOf("other"))).toBe(false);
});

test("a reader without SQLite gets a file whose chunks are partly packed and partly loose", async () => {
  const store = openStore();
  await pack(store, CONTENTS);
  const edited = Buffer.concat([...CONTENTS].reverse());
  await pack(store, [edited]);
  expect(filesOf(store)).toHaveLength(1);
  await store.objects.lend(async (list) => {
    const reader = new PackReader(list, structuredClone(store.objects.loose([hashOf(edited)])));
    expect(reader.get(hashOf(edited)).equals(edited)).toBe(true);
    reader.close();
  });
});

test("a pack that was never committed is a leftover, and one of failed work goes at once", async () => {
  const store = openStore();
  await pack(store, CONTENTS);
  await openStore(store.database.path).objects.packs.removeLeftovers();
  expect(filesOf(store)).toEqual([]);
  const other = openStore();
  const failing = other.objects.lend(async (list) => {
    const writer = new PackWriter(list);
    writer.put(new Random(2).bytes(400_000));
    writer.abandon();
    throw new Error("cancelled");
  });
  await expect(failing).rejects.toThrow("cancelled");
  expect(filesOf(other)).toEqual([]);
});

test("an older copy of the database deletes no pack that came after it", async () => {
  const store = openStore();
  const older = `${store.database.path}2`;
  store.database.run("VACUUM INTO ?", older);
  await pack(store, CONTENTS);
  store.transaction(() => {});
  await openStore(older).objects.packs.removeLeftovers();
  expect(filesOf(store)).toHaveLength(1);
});

test("damage to a pack is an error and never wrong content, and writing the content again mends it", async () => {
  const store = openStore();
  await pack(store, CONTENTS);
  store.transaction(() => {});
  const [file = ""] = filesOf(store);
  writeFileSync(file, readFileSync(file).fill(255, 8, 2000));
  for (const content of CONTENTS.slice(1)) {
    expect(() => store.objects.get(hashOf(content))).toThrow("does not match its hash");
    store.objects.put(content, true);
    expect(store.objects.get(hashOf(content)).equals(content)).toBe(true);
  }
  truncateSync(file, 100);
  expect(store.objects.packs.check(basename(file))).toContain(file);
});
