import { existsSync, mkdirSync, statSync } from "node:fs";
import { type Folder, type Skipped, writeFailed } from "@respool/checkout";
import { diffTrees, EMPTY_TREE, faultOfFirstTree, listed, type OpId, RespoolError } from "@respool/model";
import { CHUNKED, type Log, type Store, syncName, type Work } from "@respool/store";
import { objectsOfOps } from "@respool/sync";
import { type Call, OUTSIDE } from "../call.ts";
import type { Engine } from "../engine.ts";
import { realPath } from "../host-paths.ts";
import { DEFAULT_BRANCH, folderShared } from "../locate.ts";
import { retrying } from "../move/retrying.ts";
import { nameOf } from "../read/sessions.ts";
import { advanceFolder, skippedIfUnwritten } from "../record/capture.ts";
import { requireRecordable } from "../record/start.ts";
import { isLive, Scope } from "../scope.ts";
import { attach } from "../share/join.ts";
import { requireUnshared } from "../worktree/worktrees.ts";
import { type Manifest, PointsDigest, readEntries, readManifest } from "./archive-entries.ts";
import { damagedArchive } from "./archive-file.ts";
import { addsUp } from "./chunk-lists.ts";
import { discard, foldersOf } from "./remove.ts";
import { inStorageTurn } from "./turn.ts";

export interface Restored {
  session: string;
  name: string | null;
  branch: string;
  head: OpId;
  /** False if the home had the session already. */
  created: boolean;
  /** How many ops were new here. */
  added: number;
  dir: string | null;
  /** The session's other folders, which follow whatever it gained. */
  others: string[];
  /** The folder had files, which were left as they are. This many paths differ from the archived ones. */
  differing: number;
  /** What `status` lists as skipped, if a path could not be written. */
  skipped: Skipped[];
}

/**
 * Brings an archived session into this home, or adds what the archive has and the home lacks. A new session shows
 * only once all of it is in. With `dir`, that folder becomes a checkout of it.
 */
export async function restoreSession(
  engine: Engine,
  call: Call,
  request: { file: string; dir?: string },
): Promise<Restored> {
  const { store } = engine;
  const file = realPath(request.file);
  const dir = request.dir === undefined ? null : requireRecordable(engine, request.dir);
  if (dir !== null && existsSync(dir) && !statSync(dir).isDirectory())
    throw new RespoolError("BAD_PATH", `${dir} is not a folder.`, "Name a folder, or a path where none is yet.");
  call.work.begin("Checking the archive");
  const manifest = await readManifest(file, call.work);
  const { session } = manifest;
  const requireFree = (): void => {
    const shared = dir && store.shares.in(store.folders.at(dir)?.id ?? "")?.session;
    if (dir && shared && shared !== session) throw folderShared(dir, shared);
  };
  requireFree();

  return inStorageTurn(engine, async () => {
    const known = store.sessions.find(session);
    const added = known
      ? await fill(store, known, file, manifest, call.work)
      : await create(engine, file, manifest, call.work);
    store.transaction(() => store.sessions.setArrived(session, engine.clock()), false);
    // The commits so far were not waited for.
    store.probe();
    const log = store.sessions.get(session);
    const branch = isLive(log, manifest.branch) ? manifest.branch : DEFAULT_BRANCH;
    let [scope, differing] = [new Scope(engine, log, branch, null), 0];
    let skipped: Skipped[] = [];
    if (dir !== null) {
      try {
        mkdirSync(dir, { recursive: true });
        syncName(dir);
      } catch (error) {
        throw writeFailed(dir, error);
      }
      await engine.folders.use(dir, async (folder) => {
        requireFree();
        scope = new Scope(engine, log, branch, folder);
        differing = await retrying(() => checkOut(scope, folder, call));
        skipped = skippedIfUnwritten(scope, folder);
      });
      if (store.shares.find(session)) await engine.following.attend(log);
    }
    const { id: head } = scope.head;
    const others = foldersOf(engine, log).flatMap((folder) => (folder.dir === dir ? [] : [folder.dir]));
    return {
      session,
      name: nameOf(log),
      branch: scope.branch,
      head,
      created: !known,
      added,
      dir,
      others,
      differing,
      skipped,
    };
  });
}

async function create(engine: Engine, file: string, manifest: Manifest, work: Work): Promise<number> {
  const { store } = engine;
  const { session, branch } = manifest;
  if (store.sessions.unpublished().includes(session)) await discard(engine, session);
  const log = store.transaction(() => store.sessions.prepare(session), false);
  try {
    const added = await fill(store, log, file, manifest, work);
    work.throwIfCancelled();
    store.transaction(() => {
      store.sessions.publish(session);
      if (isLive(log, branch)) store.sessions.setCurrentBranch(session, branch);
      for (const name of manifest.protected) store.gates.setProtected(session, name, true);
    });
    return added;
  } catch (error) {
    // If this fails too, the next start or restore takes it back.
    await discard(engine, session).catch(() => {});
    throw error;
  }
}

/** Adds an archive's objects and ops to a log, and gives how many ops were new. */
async function fill(store: Store, log: Log, file: string, manifest: Manifest, work: Work): Promise<number> {
  const points = new PointsDigest();
  let added = 0;
  work.begin("Restoring", manifest.ops);
  store.transaction(() => {
    for (const [hash, why] of Object.entries(manifest.absent ?? {}))
      if (!store.objects.has(hash)) store.objects.absences.note(hash, why);
  }, false);
  for await (const entry of readEntries(file, work)) {
    if (entry.kind === "object") store.objects.put(entry.content);
    if (entry.kind === "list" && !store.objects.hasIntact(entry.hash)) {
      const { hash, size, data } = entry;
      if (!(await addsUp(store.objects, hash, entry, work))) throw damagedArchive(file, `object ${hash} lacks a chunk`);
      store.objects.stage(hash, { encoding: CHUNKED, size, data });
    }
    if (entry.kind === "drafts") store.transaction(() => entry.ops.map((join) => log.restoreDraft(join)), false);
    if (entry.kind !== "ops") continue;
    const fresh = entry.ops.filter(({ id }) => (log.index.seqOf(id) ?? 0) <= 0);
    for (const hash of objectsOfOps(store, fresh)) {
      if (!store.objects.has(hash) && !manifest.absent?.[hash]) throw damagedArchive(file, `it lacks object ${hash}`);
      await work.advance(0);
    }
    for (const op of fresh) {
      const fault = faultOfFirstTree(store.trees, op);
      if (fault) throw damagedArchive(file, `its first tree is refused, because ${fault}`);
    }
    store.transaction(() => {
      log.restore(fresh);
      for (const { id } of entry.ops) {
        const point = log.history.findPoint(id);
        if (!point) throw damagedArchive(file, `it lacks something that op ${id.slice(0, 12)} needs`);
        points.add(point);
      }
    }, false);
    added += fresh.length;
    await work.advance(entry.ops.length);
  }
  if (points.end() !== manifest.points) throw damagedArchive(file, "its ops do not give the points that were archived");
  return added;
}

/** An empty folder gets the branch's files. Any other keeps its own, and how they differ is recorded, and counted. */
async function checkOut(scope: Scope, folder: Folder, call: Call): Promise<number> {
  const { engine, log, branch } = scope;
  const { store } = engine;
  if (scope.checkout) return 0;
  requireUnshared(scope, branch);
  const disk = await folder.observe(call.work);
  if (disk === EMPTY_TREE) return attach(engine, call, folder, log, branch).then(() => 0);
  call.work.throwIfCancelled();
  const { tip } = scope;
  const changes = diffTrees(store.trees, tip.tree, disk);
  if (changes.length > 0) requireUnfollowed(scope, folder);
  store.transaction(() => {
    advanceFolder(scope, folder, disk, engine.leases.creditFor(folder.id, OUTSIDE, OUTSIDE));
    const place = { session: log.id, folder: folder.id, branch, head: tip.id };
    store.folders.putCheckout({ ...place, absorbed: folder.captured, seen: disk, git: null, live: 1 });
    if (changes.length > 0) scope.add(OUTSIDE.author, { kind: "file.patched", body: { changes } });
  });
  return changes.length;
}

/** Recording a folder's own files on the branch would put them in every folder that follows it, in place of theirs. */
function requireUnfollowed({ engine: { store }, log, branch }: Scope, { dir }: Folder): void {
  const followers = store.folders
    .checkoutsOf(log.id)
    .flatMap((checkout) => (checkout.branch === branch ? (store.folders.find(checkout.folder)?.dir ?? []) : []))
    .filter((other) => existsSync(other));
  if (store.shares.find(log.id)) followers.push("its peers' folders");
  if (followers.length === 0) return;
  const message = `${dir} has other files than the session, and they would replace those in ${listed(followers)}.`;
  throw new RespoolError("IN_THE_WAY", message, "Name a new or empty folder.");
}
