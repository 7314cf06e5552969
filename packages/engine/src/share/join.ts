import { mkdirSync } from "node:fs";
import { type Folder, type Skipped, writeFailed } from "@respool/checkout";
import {
  type Change,
  diffTrees,
  EMPTY_TREE,
  editTree,
  type Hash,
  mergeTrees,
  type OpId,
  RespoolError,
  type Trees,
} from "@respool/model";
import { type Log, syncName, type Work } from "@respool/store";
import { fetchInvitation } from "@respool/sync";
import { type Call, OUTSIDE } from "../call.ts";
import type { Engine } from "../engine.ts";
import { DEFAULT_BRANCH } from "../locate.ts";
import { diskAfter, tryToFollow } from "../move/follow.ts";
import { retrying } from "../move/retrying.ts";
import { type ConflictedPath, conflictsWithAuthors } from "../read/conflicts.ts";
import { advanceFolder, skippedIn } from "../record/capture.ts";
import { setAsideIfReplaced } from "../record/relocate.ts";
import { requireRecordable } from "../record/start.ts";
import { Scope } from "../scope.ts";
import { enrol } from "./enrol.ts";
import { type HeldPath, heldNow } from "./held.ts";
import { holdOn } from "./hold.ts";
import { sync } from "./sync.ts";

export interface Joined {
  session: string;
  head: OpId;
  branch: string;
  dir: string;
  readOnly: boolean;
  conflicts: ConflictedPath[];
  skipped: Skipped[];
  held: HeldPath[];
}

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
    syncName(dir);
  } catch (error) {
    throw writeFailed(dir, error);
  }

  // As with `init`, the caller named this very folder. But a replaced checkout of this session must not be merged in.
  const earlier = engine.store.folders.at(dir);
  if (earlier && !engine.store.folders.checkout(invitation.session, earlier.id))
    await setAsideIfReplaced(engine, call, dir);

  const log = await folders.use(dir, (folder) => enrol(engine, call, folder, invitation, isOurs));
  await following.attend(log);
  const hold = holdOn(engine.store.shares.find(log.id));
  if (hold) {
    const hint = "Run `respool sync` to send that to its peers, or `respool rewind` first to take it back.";
    throw new RespoolError("PAUSED", `The session is paused here, because ${hold}.`, hint);
  }
  const network = await engine.replica.network();
  await network.connect(log.id, call.work);
  const reached = await network.settle(log.id, call.work);
  const peer = (await network.peers(log.id)).find(({ id }) => id === invitation.replica.id);
  if (!isOurs && !reached.includes(invitation.replica.id)) {
    const isPaused = peer?.state === "paused";
    const reason = isPaused ? "its sync is paused" : (peer?.problem ?? "it closed the connection");
    throw new RespoolError(
      "PEER_FAILED",
      `Cannot join through ${invitation.replica.name}: ${reason}.`,
      isPaused ? "Run `respool sync` there, then join again." : "Join again once that is mended.",
    );
  }
  if (log.index.count() === 0) {
    const message = `Cannot join through ${invitation.replica.name}: it lacks files that the session starts from.`;
    throw new RespoolError("PEER_FAILED", message, "Run `respool sync` on a machine that has them, then join again.");
  }

  const scope = await folders.use(dir, (folder) =>
    retrying(() => attach(engine, call, folder, log, request.branch ?? DEFAULT_BRANCH)),
  );
  if (invitation.readOnly) await following.attend(log);
  else await sync(scope, call);
  return scope.exclusive(async (folder) => {
    if (invitation.readOnly) await tryToFollow(scope, folder, call, { unwritten: true });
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
      held: await heldNow(scope),
    };
  });
}

/** Puts the branch's files in the folder. Files that only the folder has are added, and those that differ become conflicts. */
export async function attach(engine: Engine, call: Call, folder: Folder, log: Log, branch: string): Promise<Scope> {
  const { store } = engine;
  const { trees } = store;
  const known = store.folders.checkout(log.id, folder.id);
  const scope = new Scope(engine, log, known?.branch ?? branch, folder);
  if (known) return scope;

  const disk = await folder.observe(call.work);
  const { tip } = scope;
  const tree = disk === EMPTY_TREE ? tip.tree : withOwnFiles(trees, tip.tree, disk);
  const toDisk = disk === EMPTY_TREE ? await allOf(trees, tree, call.work) : diffTrees(trees, disk, tree);
  // One scan afterwards costs less than an event for every file.
  if (disk === EMPTY_TREE) folder.forgetStats();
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

function withOwnFiles(trees: Trees, tree: Hash, disk: Hash): Hash {
  // The same bytes under another umask are the same file.
  const same = diffTrees(trees, disk, tree).filter(
    ({ before, after }) => before?.type === "file" && after?.type === "file" && before.hash === after.hash,
  );
  return mergeTrees(trees, EMPTY_TREE, tree, editTree(trees, disk, same));
}

/** The changes that make a tree from nothing. Unlike a diff, this lets other sessions work meanwhile. */
async function allOf(trees: Trees, tree: Hash, work: Work): Promise<Change[]> {
  const changes: Change[] = [];
  for (const [path, after] of trees.entries(tree)) {
    changes.push({ path, before: null, after });
    await work.advance(0);
  }
  return changes;
}
