import { copyAgentSettings, fill, type Skipped, Staging, withoutGaps } from "@respool/checkout";
import { type OpId, RespoolError } from "@respool/model";
import { shellLine, toPaste } from "@respool/model/shell-line";
import { requireFreeName, startBranch } from "../branch/branches.ts";
import { type Call, OUTSIDE, settle } from "../call.ts";
import type { Engine } from "../engine.ts";
import { contains } from "../host-paths.ts";
import { afterCapture } from "../record/after-capture.ts";
import { requireRecordable } from "../record/start.ts";
import { isLive, type Scope } from "../scope.ts";
import { originOf, requireUnshared } from "./worktrees.ts";

/** A name is also an author, and the end of a folder's name. */
const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.-]{0,63}$/u;

export interface WorktreeRequest {
  name: string;
  dir?: string;
  from?: string;
}

export interface AddedWorktree {
  name: string;
  dir: string;
  session: string;
  branch: string;
  head: OpId;
  /** The branch was there already, left by a worktree that was removed. */
  resumed: boolean;
  skipped: Skipped[];
}

/**
 * Captures, and checks the branch `agent/<name>` out in a new folder. The files are written out of sight, and the branch
 * and the checkout are stored together once all are there, so a failure leaves neither.
 */
export function addWorktree(scope: Scope, call: Call, request: WorktreeRequest): Promise<AddedWorktree> {
  return scope.engine.turns.run("worktrees", () => add(scope, call, request));
}

async function add(scope: Scope, call: Call, request: WorktreeRequest): Promise<AddedWorktree> {
  const { engine, log } = scope;
  const { store } = engine;
  const { name, from } = request;
  const branch = `agent/${name}`;
  requireUnusedName(scope, name, branch);
  const resumed = from === undefined && isLive(log, branch);
  if (!resumed) requireFreeName(scope, branch);
  const origin = scope.at && originOf(engine, scope.at.id);
  const dir = placeFor(engine, request, origin);
  const staging = new Staging(dir);
  const named = resumed ? scope.on(branch).tip : from === undefined || from === "HEAD" ? null : scope.resolve(from);
  const { start, source } = await afterCapture(scope, call, {}, (_, source) => ({
    start: named ?? scope.head,
    source,
  }));

  let added: AddedWorktree;
  store.transaction(() => store.worktrees.setStaged(staging.root, true), false);
  try {
    staging.create();
    const writer = { root: staging.root, objects: store.objects, work: call.work };
    const { tree, gaps } = await withoutGaps(store, start.tree, call.work);
    const written = await fill(writer, store.trees, tree, source);
    const settings = source ? copyAgentSettings(source.dir, staging.root) : {};
    added = await engine.folders.use(dir, (folder) => {
      // Other requests have had their turns meanwhile.
      placeFor(engine, request, origin);
      requireUnshared(scope, branch, true);
      const hiddenUntil = Date.now();
      staging.reveal();
      return store.transaction(() => {
        const head = resumed ? start.id : startBranch(scope, call.author, branch, start).id;
        const place = { session: log.id, folder: folder.id };
        store.worktrees.add({ ...place, name, origin, settings, unflushedSince: hiddenUntil + 1 });
        store.worktrees.setStaged(staging.root, false);
        folder.adopt(tree, written, hiddenUntil);
        const seen = { absorbed: folder.captured, seen: tree };
        store.folders.putCheckout({ ...place, ...seen, branch, head, git: null, live: 1 });
        return settle(call, { name, dir, session: log.id, branch, head, resumed, skipped: gaps });
      });
    });
  } catch (error) {
    // What cannot be removed now is tried again at the next start.
    await staging.discard().catch(() => {});
    throw error;
  }
  engine.flushes.schedule();
  if (store.shares.find(log.id)) await engine.following.attend(log);
  engine.following.wake(log);
  return added;
}

function requireUnusedName(scope: Scope, name: string, branch: string): void {
  if (!NAME.test(name) || name === OUTSIDE.author) {
    const hint = "Use up to 64 letters, digits, `_`, `.` and `-`, starting with a letter or digit, and not `outside`.";
    throw new RespoolError("BAD_REQUEST", `"${name}" cannot name a worktree.`, hint);
  }
  const { worktrees, folders } = scope.engine.store;
  const taken = worktrees.all().find((row) => row.session === scope.log.id && row.name === name);
  if (taken) {
    const message = `The worktree ${name} already exists, in ${folders.find(taken.folder)?.dir}.`;
    const hint = `Choose another name, or run ${toPaste("respool worktree remove", [name])} first.`;
    throw new RespoolError("BRANCH_EXISTS", message, hint);
  }
  requireUnshared(scope, branch, true);
}

/** The real path of the worktree's folder: by default, beside the folder that it is made from. */
function placeFor(engine: Engine, { name, dir }: WorktreeRequest, origin: string | null): string {
  const { folders } = engine.store;
  const beside = origin === null ? undefined : folders.find(origin)?.dir;
  const hint = `Name a folder outside every checkout: \`respool worktree add ${shellLine([name])} <dir>\`.`;
  if (dir === undefined && beside === undefined)
    throw new RespoolError("NO_CHECKOUT", "The branch has no checkout to put a worktree beside.", hint);
  const real = requireRecordable(engine, dir ?? `${beside}-${name}`);
  const other = folders.all().find((folder) => contains(folder.dir, real) || contains(real, folder.dir));
  if (other) throw new RespoolError("UNSAFE_FOLDER", `${real} overlaps the checkout ${other.dir}.`, hint);
  return real;
}
