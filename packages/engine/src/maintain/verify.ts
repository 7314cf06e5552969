import { type Hash, messageOf, objectsOfTree, RespoolError, Trees } from "@respool/model";
import type { Log, Work } from "@respool/store";
import type { Engine } from "../engine.ts";
import { inStorageTurn } from "../storage/turn.ts";
import { REBUILD, RESTORE, type Report, verifyDocuments } from "./verify-documents.ts";
import { verifyPoints } from "./verify-points.ts";

export interface Problem {
  message: string;
  hint: string;
}

export interface Verified {
  ok: boolean;
  sessions: number;
  ops: number;
  objects: number;
  problems: Problem[];
}

/** Checks every hash and cache. With `rebuild`, it first derives everything again from the documents and objects. */
export function verify(engine: Engine, work: Work, { rebuild }: { rebuild?: boolean }): Promise<Verified> {
  return inStorageTurn(engine, () => checkAll(engine, work, rebuild));
}

async function checkAll(engine: Engine, work: Work, rebuild?: boolean): Promise<Verified> {
  const { store } = engine;
  await engine.replica.fold();
  const problems = store.check().map((line) => ({ message: `SQLite reports: ${line}`, hint: RESTORE }));
  // Oldest first, so that a rebuild keeps the order of activity.
  const logs = store.sessions
    .byActivity()
    .map(({ id }) => store.sessions.get(id))
    .reverse();
  const counts = { sessions: logs.length, ops: 0, objects: 0 };

  if (rebuild) {
    store.transaction(() => store.folders.forgetStats());
    for (const folder of engine.folders.all()) folder.forgetStats();
  }
  const seen = new Set<Hash>();
  for (const log of logs) {
    const report = (message: string, hint: string): void =>
      void problems.push({ message: `Session ${log.id}: ${message}`, hint });
    try {
      work.begin(rebuild ? "Rebuilding points" : "Checking points");
      await verifyDocuments(engine, log, work, rebuild ?? false, report);
      const wrong = await verifyPoints(store, log, work);
      if (wrong) report(`${wrong}.`, REBUILD);
      counts.ops += await checkContent(engine, log, work, seen, report);
    } catch (error) {
      work.throwIfCancelled();
      report(messageOf(error), error instanceof RespoolError ? RESTORE : REBUILD);
    }
  }

  work.begin("Checking objects");
  for (const name of store.objects.packs.names) {
    const message = store.objects.packs.check(name);
    if (message) problems.push({ message, hint: RESTORE });
    await work.advance(0);
  }
  for (const hash of store.objects.hashes()) {
    if (!store.objects.isIntact(hash))
      problems.push({ message: `Object ${hash} is damaged, or lacks a chunk.`, hint: RESTORE });
    counts.objects++;
    await work.advance();
  }
  return { ok: problems.length === 0, ...counts, problems };
}

/** Looks for every tree node and file of every point, and gives the number of points. */
async function checkContent({ store }: Engine, log: Log, work: Work, seen: Set<Hash>, report: Report): Promise<number> {
  const trees = new Trees(store.objects);
  let points = 0;
  for (const id of log.index.all()) {
    for (const [hash, path] of objectsOfTree(trees, log.history.point(id).tree, seen)) {
      if (!store.objects.has(hash))
        report(`object ${hash} is missing; ${path || "the root"} needs it from op ${id.slice(0, 12)} on.`, RESTORE);
      await work.advance(0);
    }
    points++;
  }
  return points;
}
