import { copyFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as use from "@respool/engine";
import { hashOf } from "@respool/model";
import { type Store, Work } from "@respool/store";
import { salvage } from "@respool/store/repair";
import { beforeAll, expect, test } from "vitest";
import { tempDir, write } from "../support/files.ts";
import { copyOf, inStore, open, opsOf, readPoints, type Specimen, specimenMaker, zero } from "./specimen.ts";

const PAGE = 2048;
const make = specimenMaker();
let specimen: Specimen;
beforeAll(async () => {
  specimen = await make();
});

const fileIn = (home: string) => join(home, "store.db");
const keepSecrets = ({ database }: Store) => {
  for (const name of "abc") database.run("INSERT INTO secrets VALUES (?, ?, 'key', '\"x\"', 0)", specimen.id, name);
};
const countOf = (home: string, table: string) =>
  inStore(home, ({ database }) => database.column(`SELECT count(*) FROM ${table}`)[0]);

function alterRoots(home: string, tables: string[], alter: (page: Buffer) => unknown) {
  const sql = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
  const roots = inStore(home, ({ database }) => tables.flatMap((table) => database.column<number>(sql, table)));
  const bytes = readFileSync(fileIn(home));
  for (const root of roots) alter(bytes.subarray((root - 1) * PAGE, root * PAGE));
  writeFileSync(fileIn(home), bytes);
}

async function expectEveryPoint(home: string) {
  const { engine, verify } = await open(home);
  expect((await verify({ repair: true })).problems).toEqual([]);
  expect(readPoints(engine, specimen.id, opsOf(specimen))).toEqual(specimen.points);
}

test("a file that a purge has rewritten is salvaged whole without its first block", async () => {
  const home = copyOf(specimen, {});
  inStore(home, (store) => {
    keepSecrets(store);
    store.database.exec("VACUUM");
  });
  zero(fileIn(home), 4096);
  expect(salvage(fileIn(home)).incomplete).toEqual([]);
  expect(countOf(home, "secrets")).toBe(3);
  await expectEveryPoint(home);
});

test.each([32, 64])("a session outlives the loss of the first %i pages, and a gc after that", async (pages) => {
  const home = copyOf(specimen, {});
  zero(fileIn(home), pages * PAGE);
  salvage(fileIn(home));
  const { engine, verify, close } = await open(home);
  await verify({ repair: true });
  await use.gc(engine, new Work(), {});
  await close();
  await expectEveryPoint(home);
});

test("rows that a wrong count hides are found, and a page that does not add up is reported", () => {
  const [hidden, short] = [copyOf(specimen, {}), copyOf(specimen, {})];
  for (const home of [hidden, short]) inStore(home, keepSecrets);
  alterRoots(hidden, ["secrets"], (page) => page.writeUInt16BE(1, 3));
  expect([salvage(fileIn(hidden)).incomplete, countOf(hidden, "secrets")]).toEqual([[], 3]);
  alterRoots(short, ["secrets"], (page) => page.fill(0, 1, 64));
  expect(salvage(fileIn(short)).incomplete).toEqual(["secrets"]);
});

test("a repair does not bring purged content back when the notes of the purge are lost", async () => {
  const [home, dir, call] = [tempDir(), tempDir(), { author: "a", work: new Work() }];
  write(dir, { "private.txt": "not to be kept", "other.txt": "kept" });
  const first = await open(home);
  const { session } = await use.start(first.engine, call, { dir });
  await use.purge(use.locate(first.engine, session, {}, "write"), call, { path: "private.txt" });
  await first.close();
  alterRoots(home, ["absences", "claims"], (page) => page.fill(0));
  salvage(fileIn(home));
  const { engine, verify } = await open(home);
  const hash = hashOf("not to be kept");
  expect(await verify({ repair: true })).toMatchObject({ ok: true, absent: 1 });
  expect(engine.store.objects.has(hash)).toBe(false);
  expect(engine.store.objects.absences.isPurged(hash)).toBe(true);
  expect(engine.store.sessions.get(session).claims.on(hash)).toBeDefined();
});

test("a salvage that is taken up again still tells what was lost, and keeps the file that it replaces", async () => {
  const home = copyOf(specimen, {});
  const file = fileIn(home);
  alterRoots(home, ["secrets"], (page) => page.fill(0));
  const first = salvage(file);
  // As a kill before the last rename leaves it, and with a backup put in the store's place since.
  renameSync(file, `${file}.salvaged`);
  copyFileSync(fileIn(specimen.home), file);
  await expect(open(home)).rejects.toMatchObject({ code: "STORE_DAMAGED" });
  expect(salvage(file)).toEqual({ ...first, incomplete: ["secrets"] });
  const kept = readdirSync(join(home, "damaged")).map((name) => readFileSync(fileIn(join(home, "damaged", name))));
  expect(kept.filter((bytes) => bytes.equals(readFileSync(fileIn(specimen.home))))).toHaveLength(1);
});

test("the packs of a store.db that is gone outlast a repair and a gc", async () => {
  const home = copyOf(specimen, {});
  const names = readdirSync(join(home, "packs"));
  rmSync(fileIn(home));
  const { engine, verify } = await open(home);
  expect((await verify({ repair: true })).ok).toBe(true);
  await use.gc(engine, new Work(), {});
  expect(names.map((name) => existsSync(join(home, "damaged", name)))).toEqual([true]);
});

test("a sound file is salvaged row for row, with no table called incomplete", () => {
  const home = copyOf(specimen, {});
  const dump = () =>
    inStore(home, ({ database }) =>
      database
        .column<string>("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name")
        .filter((name) => !["loans", "stats", "sqlite_sequence"].includes(name))
        .map((name) => [name, database.all(`SELECT * FROM ${name}`)]),
    );
  inStore(home, ({ database }) =>
    database.exec(`
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500)
        INSERT INTO purged_paths SELECT substr(hex(zeroblob(700)), 1, i * 37 % 1300) || i FROM n;
      INSERT INTO staged_worktrees VALUES (''), ('a');
      INSERT INTO set_aside VALUES (0), (1);
      INSERT INTO intents SELECT path, path || path FROM purged_paths;
      DELETE FROM purged_paths WHERE length(path) % 3 = 0;
      DELETE FROM intents WHERE rowid % 5 = 0;
      UPDATE intents SET intent = substr(intent, 3) WHERE rowid % 7 = 0`),
  );
  const before = dump();
  expect(salvage(fileIn(home)).incomplete).toEqual([]);
  expect(dump()).toEqual(before);
});
