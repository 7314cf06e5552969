import { randomBytes } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as use from "@respool/engine";
import { hashOf } from "@respool/model";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempDir, write } from "../support/files.ts";
import { opAfter } from "../support/store.ts";
import { soon } from "../sync/machines.ts";

import { openHome } from "./open-home.ts";

test("retention by age is opt-in, and spares what is labelled, shared, in use, current or restored", async () => {
  const { engine, call, scopeOf, configure, wait, names, prune, start } = await openHome();
  const [dir, gone, file] = [tempDir(), tempDir(), join(tempDir(), "archive")];
  await start("old");
  await start("superseded", dir);
  await start("current", dir);
  await start("in a deleted folder", gone);
  await start("also in it", gone);
  const [unmounted, lost] = [tempDir(), join(tempDir(), "lost")];
  await use.protect(scopeOf(await start("protected, on a disk that is away", unmounted)), call, { target: "main" });
  await use.addWorktree(scopeOf(await start("lost its worktree")), call, { name: "w", dir: lost });
  for (const folder of [gone, unmounted, lost]) rmSync(folder, { recursive: true });
  await use.checkpoint(scopeOf(await start("labelled")), call, { label: "keep" });
  await use.share(scopeOf(await start("shared")), call, { base: "http://127.0.0.1" });
  await use.takeLease(scopeOf(await start("running")), call, {});
  await use.addWorktree(scopeOf(await start("has a worktree")), call, { name: "w", dir: join(tempDir(), "w") });
  const revived = await start("revived");
  wait(-100);
  await use.archiveSession(scopeOf(await start("restored")), call, { file, remove: true });
  wait(100);
  await use.restoreSession(engine, call, { file });
  expect(await prune({ maxAgeDays: 30 })).toMatchObject({ removed: [], spared: [] });
  await use.removeSession(engine, call.work, (await use.restoreSession(engine, call, { file })).session, {});
  wait(40);
  await use.append(scopeOf(revived), call, { role: "user", content: "back" });
  wait(1);
  const all = names();
  expect(await prune()).toEqual({ rules: {}, removed: [], spared: [] });

  configure({ maxAgeDays: 30 });
  const { removed, spared } = await prune({ dryRun: true });
  const doomed = ["also in it", "in a deleted folder", "old", "superseded"];
  expect(removed.map(({ name }) => name).sort()).toEqual(doomed);
  expect(removed.flatMap(({ forgotten }) => forgotten)).toEqual([gone]);
  expect(spared).toHaveLength(7);
  expect(names()).toEqual(all);
  expect((await use.gc(engine, call.work, {})).removed).toHaveLength(4);
  expect(names()).toEqual(all.filter((name) => !doomed.includes(name ?? "")));
});

test("restoring a session that is here already makes it new again", async () => {
  const { engine, call, scopeOf, wait, prune, start } = await openHome();
  const file = join(tempDir(), "archive");
  await use.archiveSession(scopeOf(await start("wanted")), call, { file });
  wait(40);
  await use.restoreSession(engine, call, { file });
  wait(1);
  expect((await prune({ maxAgeDays: 30 })).removed).toEqual([]);
});

test("a size limit that has lost its unit removes nothing, and doctor tells of it", async () => {
  const { engine, configure, wait, prune, start } = await openHome();
  await start("old");
  wait(1);
  configure({ maxSize: 500 });
  await expect(prune()).rejects.toMatchObject({ code: "BAD_CONFIG" });
  expect((await use.doctor(engine)).checks).toContainEqual(
    expect.objectContaining({ name: "config", detail: expect.stringContaining("give a unit") }),
  );
});

test("a budget warning says so while it cannot name the largest paths", async () => {
  const { engine, call, start } = await openHome();
  await start("large", undefined, randomBytes(10_000));
  write(engine.home, { "config.json": '{"budget": "1 kB"}' });
  expect(engine.upkeep.check().warnings).toEqual([expect.stringContaining("not measured yet")]);
  const { warnings } = await engine.upkeep.checkFully(call.work);
  expect(warnings).toEqual([expect.not.stringContaining("not measured"), expect.stringMatching(/^f takes/)]);
});

test("retention by size takes the oldest, and counts shared content until its last session goes", async () => {
  const { wait, names, prune, start } = await openHome();
  const twice = randomBytes(200_000);
  for (const [name, content] of Object.entries({
    a: twice,
    b: twice,
    c: randomBytes(200_000),
    d: randomBytes(200_000),
  })) {
    wait(1);
    await start(name, undefined, content);
  }
  expect((await prune({ maxSize: 700_000 })).removed).toEqual([]);
  expect((await prune({ maxSize: 500_000 })).removed).toMatchObject([{ name: "a", rule: "size" }, { name: "b" }]);
  expect((await prune({ maxSize: 1 })).spared).toMatchObject([{ reason: "was active within the hour" }]);
  expect(names()).toEqual(["d"]);
});

test("a daemon applies its rules by itself, and says what it removed", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const { engine, configure, wait, names, start } = await openHome();
  const content = randomBytes(1000);
  const id = await start("old", undefined, content);
  configure({ maxAgeDays: 7 });
  wait(8);
  vi.advanceTimersByTime(60 * 60_000);
  vi.useRealTimers();

  await soon(() => engine.store.objects.describe(hashOf(content))).toBeUndefined();
  expect(names()).toEqual([]);
  await soon(() => readFileSync(join(engine.home, "retention.log"), "utf8")).toContain(`Removed session ${id} by age`);
  expect((await use.doctor(engine)).checks).toContainEqual(
    expect.objectContaining({ name: "retention", detail: expect.stringContaining(id) }),
  );
});

test("a session whose objects gc has dropped comes back whole from its archive, invalid ops and all", async () => {
  const { engine, call, scopeOf, start } = await openHome();
  const { store } = engine;
  const [content, file] = [randomBytes(1_000_000), join(tempDir(), "archive")];
  const id = await start("archived", undefined, content);
  const { log, head } = scopeOf(id);
  const after = { type: "file", hash: store.objects.put(Buffer.from("unused")), size: 6, mode: 0o644 } as const;
  const invalid = opAfter(store, [head.id], {
    kind: "file.patched",
    body: { changes: [{ path: "f", before: null, after }] },
  });
  store.transaction(() => log.restore([invalid]));
  const { bytesAfter: packed } = await use.gc(engine, call.work, {});

  await use.archiveSession(scopeOf(id), call, { file, remove: true });
  expect((await use.gc(engine, call.work, {})).bytesAfter).toBeLessThan(packed - 900_000);
  expect((await use.restoreSession(engine, call, { file })).head).toBe(head.id);
  expect(scopeOf(id).log.history.point(invalid.id).problem).toContain("misstates");
  expect(store.objects.get(hashOf(content)).equals(content)).toBe(true);
  expect((await use.verify(engine, call.work, {})).problems).toEqual([]);
});
