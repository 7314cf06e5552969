import { lstatSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { writeFailed } from "@respool/checkout";
import { type Hash, type Op, type OpId, REPAIR_HINT, RespoolError, systemCode, Trees } from "@respool/model";
import { syncFolder, type Work } from "@respool/store";
import type { Call } from "../call.ts";
import { contains, realPath } from "../host-paths.ts";
import { folderAround } from "../locate.ts";
import { isProtected } from "../review/protection.ts";
import type { Scope } from "../scope.ts";
import { type Entry, type Manifest, PointsDigest, readEntries, recordsOf } from "./archive-entries.ts";
import { type ArchiveRecord, writeRecords } from "./archive-file.ts";
import { addsUp } from "./chunk-lists.ts";
import { objectsAt } from "./reach.ts";
import { type Removed, removeIf, requireUnused } from "./remove.ts";
import { inStorageTurn } from "./turn.ts";

/** A restore folds each record of ops in one commit, so they are kept short. */
const BATCH_OPS = 32;
const BATCH_LENGTH = 256 * 1024;

export interface ArchiveRequest {
  file: string;
  overwrite?: boolean;
  /** Remove the session once the file has been read back. */
  remove?: boolean;
  /** With `remove`: even if it is in use. */
  force?: boolean;
}

export interface Archived {
  session: string;
  file: string;
  bytes: number;
  ops: number;
  objects: number;
  absent: number;
  removed: Removed | null;
}

type Counts = Pick<Archived, "ops" | "objects" | "absent">;

/** Writes a session to one file. The file takes its name only once it is on disk, and has been read back. */
export function archiveSession(scope: Scope, { work }: Call, request: ArchiveRequest): Promise<Archived> {
  const { engine, log } = scope;
  return inStorageTurn(engine, async () => {
    log.requireUnremoved();
    const file = requireWritable(scope, request);
    if (request.remove) requireUnused(engine, log, request.force);
    const counts: Counts = { ops: 0, objects: 0, absent: 0 };
    const state = stateOf(scope);
    const bytes = await writeDurably(file, recordsOf(entriesOf(scope, work, counts)), async (written) => {
      work.begin("Reading the archive back");
      for await (const _ of readEntries(written, work));
      requireWritable(scope, request);
    });

    const check = (): void => {
      work.throwIfCancelled();
      requireUnused(engine, log, request.force);
      if (stateOf(scope) === state) return;
      const message = `Session ${log.id} grew while ${file} was written, so it was not removed.`;
      throw new RespoolError("SESSION_IN_USE", message, "Stop what writes to it, and run this again with --overwrite.");
    };
    const removed = request.remove ? await removeIf(engine, log, check) : null;
    return { session: log.id, file, bytes, ...counts, removed };
  });
}

function stateOf({ log }: Scope): string {
  return `${log.index.last()?.id} ${log.drafts()}`;
}

function requireWritable({ engine }: Scope, { file, overwrite }: ArchiveRequest): string {
  const path = realPath(file);
  if (contains(engine.home, path))
    throw new RespoolError("BAD_PATH", `${path} is in Respool's home.`, "Name a file outside it.");
  const folder = folderAround(engine, dirname(path));
  if (folder) {
    const message = `${path} is in the recorded folder ${folder.dir}, where it would be captured, and a rewind could remove it.`;
    throw new RespoolError("BAD_PATH", message, "Name a file outside that folder.");
  }
  let there: ReturnType<typeof lstatSync>;
  try {
    there = lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    throw writeFailed(path, error);
  }
  if (there && !there.isFile()) throw new RespoolError("BAD_PATH", `${path} is not a file.`, "Name a new file.");
  if (there && !overwrite)
    throw new RespoolError("IN_THE_WAY", `${path} exists.`, "Name a new file, or add --overwrite.");
  return path;
}

async function writeDurably(
  path: string,
  records: AsyncIterable<ArchiveRecord>,
  check: (written: string) => Promise<void>,
): Promise<number> {
  // Always the same name, so that the next attempt clears what a crash left.
  const partial = `${path}.respool-partial`;
  try {
    await rm(partial, { force: true });
    const file = await open(partial, "wx", 0o600);
    let bytes: number;
    try {
      bytes = await writeRecords(file, records);
      await file.sync();
    } finally {
      await file.close();
    }
    await check(partial);
    await rename(partial, path);
    await syncFolder(dirname(path));
    return bytes;
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw error instanceof RespoolError || !systemCode(error) ? error : writeFailed(path, error);
  }
}

/** The session as it is now. What is added meanwhile is left out. */
async function* entriesOf(scope: Scope, work: Work, counts: Counts): AsyncGenerator<Entry, Manifest> {
  const { engine, log, branch } = scope;
  const { store } = engine;
  const [last, drafts] = [log.index.last()?.id, log.drafts()];
  const [trees, seen, points] = [new Trees(store.objects), new Set<Hash>(), new PointsDigest()];
  const batch: Op[] = [];
  const absent: Manifest["absent"] & {} = {};
  let length = 0;

  async function* objectsFor(id: OpId): AsyncGenerator<Entry, Op> {
    const op = log.history.op(id);
    for (const [hash] of objectsAt(store, trees, log, op, seen)) {
      const absence = store.objects.absence(hash);
      if (absence) {
        absent[hash] = absence === "withheld" ? absence : "purged-elsewhere";
        counts.absent++;
        continue;
      }
      const { encoded, content } = store.objects.sound(hash);
      if (!content && !(await addsUp(store.objects, hash, encoded, work))) {
        const message = `Object ${hash} is damaged, or lacks a chunk.`;
        throw new RespoolError("STORE_DAMAGED", message, REPAIR_HINT);
      }
      yield content ? { kind: "object", hash, content } : { ...encoded, kind: "list", hash };
      counts.objects++;
      await work.advance(0, content?.length);
    }
    return op;
  }

  work.begin("Archiving");
  for (const id of log.index.all()) {
    const op = yield* objectsFor(id);
    points.add(log.history.point(id));
    length += op.text.length;
    if (batch.push(op) === BATCH_OPS || length > BATCH_LENGTH || id === last) {
      yield { kind: "ops", ops: batch.splice(0) };
      length = 0;
    }
    if (id === last) break;
    await work.advance();
  }
  if (last === undefined) {
    const message = `Nothing of session ${log.id} has arrived from its peers yet.`;
    throw new RespoolError("NOT_FOUND", message, "Join it again first.");
  }
  for (const id of drafts) yield { kind: "drafts", ops: [yield* objectsFor(id)] };
  const guarded = log.branches().flatMap(({ name }) => (isProtected(scope, name) ? [name] : []));
  counts.ops = points.count;
  return {
    session: log.id,
    branch,
    protected: guarded,
    ops: points.count,
    points: points.end(),
    ...(counts.absent > 0 && { absent }),
  };
}
