import { type Hash, isWithin, listed, objectsOfEntry, RespoolError } from "@respool/model";
import type { HeldRow, Log, Work } from "@respool/store";
import { hold } from "@respool/sync";
import type { Call } from "../call.ts";
import { treePath } from "../read/tree-path.ts";
import { afterCapture } from "../record/after-capture.ts";
import type { Scope } from "../scope.ts";

/** A file that looks like a secret, and that peers cannot get from here. */
export interface HeldPath {
  path: string;
  reason: string;
  /** How many of its versions. */
  versions: number;
}

/** The held files of a session, with those of their versions that are `wanted`. */
export function heldIn(log: Log, wanted = (_: HeldRow): boolean => true): HeldPath[] {
  const byPath = new Map<string, HeldPath>();
  for (const { path, reason } of log.held.all().filter(wanted)) {
    byPath.set(path, { path, reason, versions: (byPath.get(path)?.versions ?? 0) + 1 });
  }
  return [...byPath.values()];
}

/** What a shared session holds back, as of all that is recorded. */
export async function heldNow({ engine, log }: Scope): Promise<HeldPath[]> {
  if (!engine.store.shares.find(log.id)) return [];
  await engine.screening.catchUp(log);
  return heldIn(log);
}

/** Adds to a capture's reply those of its changed files that are held back. */
export async function withHeld<Reply extends { changed: { path: string }[] }>(
  scope: Scope,
  reply: Reply,
): Promise<Reply & { held?: HeldPath[] }> {
  const { engine, log } = scope;
  if (reply.changed.length === 0 || !engine.store.shares.find(log.id)) return reply;
  await engine.screening.catchUp(log);
  const changed = new Set(reply.changed.map(({ path }) => path));
  // An earlier version may be held, and this one be harmless.
  const isCurrent = ({ path, hash }: HeldRow): boolean =>
    changed.has(path) && objectsOfEntry(engine.store.trees.entry(scope.head.tree, path)).includes(hash);
  const held = heldIn(log, isCurrent);
  return held.length > 0 ? { ...reply, held } : reply;
}

/** Captures, and lists the files anywhere in the history that look like secrets, and would still be held after `allow`. */
export async function findSecretFiles(
  scope: Scope,
  call: Call,
  { allow = [] }: { allow?: string[] },
): Promise<{ held: HeldPath[] }> {
  await afterCapture(scope, call, {}, () => {});
  call.work.begin("Looking for secrets");
  await scope.engine.screening.run(scope.log, call.work);
  const sent = heldAt(scope.log, allowedPaths(scope, allow));
  return { held: heldIn(scope.log, ({ hash }) => !sent.has(hash)) };
}

/** Lets peers have every version of these files, past and future, and makes no invite. */
export async function allow(scope: Scope, call: Call, { paths }: { paths: string[] }): Promise<{ held: HeldPath[] }> {
  await findSecretFiles(scope, call, {});
  await release(scope, allowedPaths(scope, paths), call.work);
  return { held: heldIn(scope.log) };
}

/** Paths as trees have them. A misspelt one would pass for consent to nothing, so each must name something. */
export function allowedPaths(scope: Scope, given: readonly string[]): string[] {
  const { log, engine } = scope;
  const held = heldIn(log);
  return given.map((one) => {
    const path = treePath(scope, one);
    if (path === "")
      throw new RespoolError("BAD_PATH", "The whole checkout cannot be allowed.", "Name files, or folders in it.");
    const isKnown = log.held.isAllowed(path) || held.some((other) => isWithin(other.path, path));
    if (isKnown || engine.store.trees.find(scope.head.tree, path)) return path;
    const hint =
      held.length > 0
        ? `These look like secrets: ${listed(
            held.map(({ path }) => path),
            20,
          )}.`
        : "Nothing is held back.";
    throw new RespoolError("NOT_FOUND", `${path} is neither captured nor held back, so it cannot be allowed.`, hint);
  });
}

/** The held content that allowing `paths` would let go. */
function heldAt(log: Log, paths: readonly string[]): Set<Hash> {
  const rows = log.held.all().filter((row) => paths.some((path) => isWithin(row.path, path)));
  return new Set(rows.map(({ hash }) => hash));
}

export async function release({ engine, log }: Scope, paths: readonly string[], work: Work): Promise<void> {
  const { store } = engine;
  if (paths.length === 0) return;
  await hold(store, log, heldAt(log, paths), work);
  store.transaction(() => {
    for (const path of paths) log.held.allow(path);
    engine.screening.announce(log);
  });
}
