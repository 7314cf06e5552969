import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as use from "@respool/engine";
import { hashOf } from "@respool/model";
import { Work } from "@respool/store";
import { PackWriter } from "@respool/store/packs";
import { salvage } from "@respool/store/repair";
import { expect, test } from "vitest";
import { soundObject } from "../../packages/sync/src/sound-bytes.ts";
import { tempDir, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { appendMessages, openStore, startLog } from "../support/store.ts";
import { QUICK, testKinds } from "./kinds.ts";
import { BIG, copyOf, flip, open, opsOf, readPoints, TEXT, zero } from "./specimen.ts";

const made = testKinds(QUICK);
const ZERO = "UPDATE objects SET data = zeroblob(length(data))";

test("verify names the path and the points that a lost file affects, and says what to do if nothing has it", async () => {
  const { specimen } = made;
  const { engine, verify } = await open(copyOf(specimen, {}));
  const hash = hashOf(TEXT.gone);
  engine.store.database.run(`${ZERO} WHERE hash = unhex(?)`, hash);
  const failing = [...readPoints(engine, specimen.id, opsOf(specimen))].filter(([, got]) => got instanceof Error);
  const ops = failing.map(([name]) => name.slice(0, 64));
  expect(failing[0]?.[1]).toMatchObject({ code: "STORE_DAMAGED", hint: expect.stringContaining("verify --repair") });
  const affects = [{ session: specimen.id, points: 2, first: ops[0], last: specimen.long, ops }];
  const problem = { kind: "object", subject: hash, paths: ["src/a.txt"], affects };
  expect(await verify()).toMatchObject({
    ok: false,
    problems: [{ ...problem, hint: "Run `respool verify --repair`." }],
  });
  expect(await verify({ repair: true })).toMatchObject({
    ok: false,
    repaired: [],
    problems: [{ ...problem, hint: expect.stringContaining("No sound copy") }],
  });
  expect(engine.store.objects.has(hash)).toBe(true);

  write(engine.store.folders.all()[0]?.dir ?? "", { "found/again": TEXT.gone });
  expect(await verify({ repair: true })).toMatchObject({ ok: true, repaired: [{ source: "checkout" }] });
});

test("a lost note of what is purged is found, and derived again", async () => {
  const [{ engine, verify }, dir, call] = [await open(tempDir()), tempDir(), { author: "a", work: new Work() }];
  write(dir, { "private.txt": "not to be kept" });
  const { session } = await use.start(engine, call, { dir });
  await use.purge(use.locate(engine, session, {}, "write"), call, { path: "private.txt" });
  engine.store.database.run("DELETE FROM claims");
  const problem = { kind: "index", message: expect.stringContaining("withheld or purged") };
  expect(await verify()).toMatchObject({ ok: false, problems: [problem] });
  expect(await verify({ repair: true })).toMatchObject({ ok: true, absent: 1 });
  expect(engine.store.sessions.get(session).claims.on(hashOf("not to be kept"))).toBeDefined();
});

test("a damaged row that only this home has is reported as damage", async () => {
  const { engine } = await open(tempDir());
  engine.store.database.run("INSERT INTO guards VALUES ('project', 'tests', '{\"cut')");
  expect(() => engine.store.gates.guards("project")).toThrow("The store's record of a guard is damaged.");
});

test("many losses make a report of bounded size, and purged content is no damage and is not read back in", async () => {
  const [{ engine, verify }, dir] = [await open(tempDir()), tempDir()];
  const { objects, database } = engine.store;
  const names = Array.from({ length: 120 }, (_, n) => `file ${n}`);
  write(dir, Object.fromEntries(names.map((name) => [name, name])));
  await use.start(engine, { author: "a", work: new Work() }, { dir });
  engine.store.transaction(() => objects.absences.note(hashOf("file 0"), "purged"));
  database.run("DELETE FROM objects WHERE CAST(data AS TEXT) LIKE 'file %'");
  const { problems, absent } = await verify();
  expect([problems.length, absent]).toEqual([51, 1]);
  expect(problems.at(-1)).toMatchObject({
    message: expect.stringMatching(/^69 more objects/),
    affects: [{ points: 1 }],
  });
  expect(await verify({ repair: true })).toMatchObject({ ok: true, absent: 1 });
  expect(objects.has(hashOf("file 0"))).toBe(false);
});

test("an altered journal row reaches no document, and is written again from the index", async () => {
  const { engine, verify } = await open(tempDir());
  const call = { author: "a", work: new Work() };
  const { session } = await use.start(engine, call, {});
  await engine.replica.fold();
  await use.append(use.locate(engine, session, {}, "write"), call, { role: "user", content: "yes" });
  engine.store.database.run("UPDATE journal SET text = replace(text, 'yes', 'no!')");
  await expect(engine.replica.fold()).rejects.toMatchObject({ code: "STORE_DAMAGED" });
  expect((await verify()).problems).toMatchObject([{ kind: "document" }]);
  expect(await verify({ repair: true, rebuild: true })).toMatchObject({ ok: true, ops: 2 });
});

test("a damaged object is sent to no peer, and storing it again replaces it", async () => {
  const { objects, database } = openStore();
  const contents = [Buffer.from(TEXT.first), BIG];
  const isSent = () => contents.map((content) => soundObject(objects, hashOf(content)) !== null);
  for (let round = 0; round < 2; round++) {
    for (const content of contents) objects.put(content);
    database.transaction(() => objects.flush());
    expect(isSent()).toEqual([true, true]);
    database.run(ZERO);
    expect(isSent()).toEqual([false, false]);
  }
  // And so does a capture's thread, of a copy in a pack.
  database.run("DELETE FROM objects");
  for (let round = 0; round < 2; round++) {
    await objects.lend(async (list) => {
      const writer = new PackWriter(list);
      writer.put(BIG);
      objects.adopt(await writer.finish());
    });
    expect(objects.isIntact(hashOf(BIG))).toBe(true);
    flip(join(objects.packs.dir, objects.packs.names[0] ?? ""), 1000);
  }
});

test("a salvage takes in the commits that are only in SQLite's log", async () => {
  const [source, home] = [openStore(), tempDir()];
  const { log } = startLog(source);
  source.database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  const ids = appendMessages(source, log, ["one", "two ".repeat(900)]);
  // Another process copies them, since closing them here would drop SQLite's locks.
  execFileSync("cp", [source.database.path, `${source.database.path}-wal`, home]);
  flip(join(home, "store.db"), 0);
  expect(salvage(join(home, "store.db")).incomplete).toEqual([]);
  const { engine, verify } = await open(home);
  expect([...engine.store.sessions.get(log.id).index.all()].slice(1)).toEqual(ids);
  expect((await verify()).problems).toEqual([]);
});

test("a store that no longer opens is left alone, until a repair salvages it and keeps it aside", async () => {
  const home = new TestHome({});
  copyOf(made.specimen, {}, home.home);
  const file = join(home.home, "store.db");
  zero(file, 2048);
  const damaged = readFileSync(file);
  expect(await home.json(["verify"])).toMatchObject({ ok: false, problems: [{ kind: "database" }] });

  const { stdout, code } = await home.run(["verify", "--repair"]);
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringMatching(/^repaired: [\d,]+ rows were copied/) });
  const [kept = ""] = readdirSync(join(home.home, "damaged"));
  expect(readFileSync(join(home.home, "damaged", kept, "store.db")).equals(damaged)).toBe(true);
  await home.stop();
  const { specimen } = made;
  expect(readPoints((await open(home.home)).engine, specimen.id, opsOf(specimen))).toEqual(specimen.points);
});
