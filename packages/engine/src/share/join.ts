import { mkdirSync } from "node:fs";
import { type Folder, type Skipped, writeFailed } from "@respool/checkout";
import {
  diffTrees,
  EMPTY_TREE,
  editTree,
  type Hash,
  mergeTrees,
  type OpId,
  objectsOfTree,
  RespoolError,
  type Trees,
} from "@respool/model";
import type { Log } from "@respool/store";
import { fetchInvitation, hold } from "@respool/sync";
import { type Call, OUTSIDE } from "../call.ts";
import type { Engine } from "../engine.ts";
import { DEFAULT_BRANCH, folderShared } from "../locate.ts";
import { diskAfter } from "../move/follow.ts";
import { retrying } from "../move/retrying.ts";
import { type ConflictedPath, conflictsWithAuthors } from "../read/conflicts.ts";
import { advanceFolder, skippedIn } from "../record/capture.ts";
import { requireRecordable } from "../record/start.ts";
import { Scope } from "../scope.ts";
import { sync } from "./sync.ts";

export interface Joined {
  session: string;
  head: OpId;
  branch: string;
  dir: string;
  readOnly: boolean;
  conflicts: ConflictedPath[];
  skipped: Skipped[];
}

type Invitation = Awaited<ReturnType<typeof fetchInvitation>>;

/** Attaches a folder to a shared session, and follows it live. If it is cut short, running it again goes on from there. */
export async function join(
  engine: Engine,
  call: Call,
  request: { url: string; dir: string; branch?: string },
): Promise<Joined> {
  const { folders, following } = engine;
  const dir = requireRecordable(engine, request.dir);
  const invitation = await fetchInvitation(request.url);
  const isOurs = invitation.replica.instance === engine.instance;
  try {
    mkdirSync(dir, { recursive: true });
  } catch (error) {
    throw writeFailed(dir, error);
  }

  const log = await folders.use(dir, (folder) => enrol(engine, call, folder, invitation, isOurs));
  await following.attend(log);
  const network = await engine.replica.network();
  await network.settle(log.id, call.work);
  const peer = (await network.peers(log.id)).find(({ id }) => id === invitation.replica.id);
  if (!isOurs && peer?.state !== "connected") {
    const reason = peer?.state === "paused" ? "its sync is paused" : (peer?.problem ?? "it closed the connection");
    throw new RespoolError(
      "PEER_FAILED",
      `Cannot join through ${invitation.replica.name}: ${reason}.`,
      "Run `respool sync` there, then join again.",
    );
  }

  const scope = await folders.use(dir, (folder) =>
    retrying(() => attach(engine, call, folder, log, request.branch ?? DEFAULT_BRANCH)),
  );
  if (invitation.readOnly) await following.attend(log);
  else await sync(scope, call);
  return scope.exclusive(async (folder) => {
    const { id, tree } = scope.head;
    const skipped = skippedIn(scope, folder, { disk: folder?.tree ?? tree, tree });
    return {
      session: log.id,
      head: id,
      branch: scope.branch,
      dir,
      readOnly: invitation.readOnly,
      conflicts: conflictsWithAuthors(scope, tree),
      skipped,
    };
  });
}

/** Remembers the session and its peer. The folder's files count as held, so that none of them is transferred. */
async function enrol(
  engine: Engine,
  call: Call,
  folder: Folder,
  invitation: Invitation,
  isOurs: boolean,
): Promise<Log> {
  const { store } = engine;
  const { session, replica, sync: url, readOnly } = invitation;
  const other = store.shares.in(folder.id)?.session;
  if (other && other !== session) throw folderShared(folder.dir, other);
  const root = invitation.document.slice("automerge:".length);
  // Only a replica of the same session knows its document, so an invite cannot claim one that is private here.
  if (store.sessions.find(session) ? store.documents.of(session)[0]?.id !== root : store.documents.find(root)) {
    throw new RespoolError(
      "BAD_INVITE",
      `The invite's document is not that of session ${session}.`,
      "Ask for a new invite.",
    );
  }

  const isAttached = store.folders.checkout(session, folder.id) !== undefined;
  const tree = isAttached ? EMPTY_TREE : await folder.observe(call.work);
  const log = store.transaction(() => {
    const log = store.sessions.find(session) ?? store.sessions.create(session);
    if (!store.documents.find(root)) store.documents.put({ id: root, session, heads: "" });
    if (!isAttached) advanceFolder({ engine, log }, folder, tree, OUTSIDE);
    return log;
  });
  call.work.begin("Listing files");
  await hold(store, log, hashesOf(store.trees, tree), call.work);
  store.transaction(() => {
    store.shares.put({ session, author: store.shares.find(session)?.author ?? call.author, paused: null });
    const holds = store.shares.peer(session, replica.id)?.holds ?? [];
    if (!isOurs)
      store.shares.putPeer({
        session,
        id: replica.id,
        name: replica.name,
        url,
        invite: null,
        readOnly: Number(readOnly),
        holds,
        seen: null,
      });
  });
  return log;
}

function* hashesOf(trees: Trees, tree: Hash): Generator<Hash> {
  for (const [hash] of objectsOfTree(trees, tree, new Set())) yield hash;
}

/** Puts the branch's files in the folder. Files that only the folder has are added, and those that differ become conflicts. */
async function attach(engine: Engine, call: Call, folder: Folder, log: Log, branch: string): Promise<Scope> {
  const { store } = engine;
  const { trees } = store;
  const known = store.folders.checkout(log.id, folder.id);
  const scope = new Scope(engine, log, known?.branch ?? branch, folder);
  if (known) return scope;

  const disk = await folder.observe(call.work);
  const { tip } = scope;
  // The same bytes under another umask are the same file.
  const same = diffTrees(trees, disk, tip.tree).filter(
    ({ before, after }) => before?.type === "file" && after?.type === "file" && before.hash === after.hash,
  );
  const tree = mergeTrees(trees, EMPTY_TREE, tip.tree, editTree(trees, disk, same));
  const toDisk = diffTrees(trees, disk, tree);
  const plan = await folder.plan(call.work, disk, toDisk, true);
  const begin = (): void => advanceFolder(scope, folder, disk, OUTSIDE);
  await folder.move(call.work, plan, begin, () => {
    const seen = diskAfter(trees, disk, tree, toDisk, plan);
    advanceFolder(scope, folder, seen, { author: call.author, session: log.id });
    const place = { session: log.id, folder: folder.id, branch, head: tip.id };
    store.folders.putCheckout({ ...place, absorbed: folder.captured, seen, git: null, live: 1 });
    const changes = diffTrees(trees, tip.tree, tree);
    if (changes.length > 0) scope.add(call.author, { kind: "file.patched", body: { changes } });
  });
  return scope;
}
