import {
  type Absence,
  absenceOf,
  type Entry,
  HASH_PATTERN,
  type Hash,
  MissingObject,
  type Objects,
  type OpId,
  RespoolError,
  requireSafePath,
} from "@respool/model";
import { z } from "zod";
import type { Scope } from "../scope.ts";
import { readCursor, writeCursor } from "./cursor.ts";

const DEFAULT_LIMIT = 100_000;

export interface TreePage {
  at: OpId;
  tree: Hash;
  entries: (Entry & { path: string; absent?: Absence })[];
  next: string | null;
}

/** Content that is read as it is sent. */
export interface Bytes {
  size: number;
  pieces: Iterable<Buffer>;
}

/** One page of a point's entries. The cursor holds on to the point, so later pages are of the same tree. */
export function tree(
  scope: Scope,
  { at, limit = DEFAULT_LIMIT, cursor }: { at?: string; limit?: number; cursor?: string },
): TreePage {
  const [ref, after] = cursor === undefined ? [at] : readCursor(cursor, z.tuple([z.string(), z.string()]));
  const point = scope.resolve(ref);
  const page: TreePage = { at: point.id, tree: point.tree, entries: [], next: null };
  for (const [path, entry] of scope.engine.store.trees.entries(point.tree, "", after?.split("/"))) {
    if (page.entries.length === limit) return { ...page, next: writeCursor([point.id, page.entries.at(-1)?.path]) };
    page.entries.push({ path, ...entry, absent: absenceOf(scope.engine.store.objects, entry) });
  }
  return page;
}

/** One file's bytes at a point. A symlink gives its target, and is never followed. */
export function file(scope: Scope, path: string, at?: string): Bytes {
  const { trees, objects } = scope.engine.store;
  const entry = trees.entry(scope.resolve(at).tree, requireSafePath(path));
  requireContent(objects, path, entry);
  if (entry?.type === "file") return { size: objects.size(entry.hash), pieces: objects.stream(entry.hash) };
  if (entry?.type === "symlink") return { size: Buffer.byteLength(entry.target), pieces: [Buffer.from(entry.target)] };
  throw new RespoolError(
    "NOT_FOUND",
    `There is no file ${path} at ${at ?? "HEAD"}.`,
    "The `tree` route lists the files.",
  );
}

/** Content that is withheld or purged must not pass for a file that is not there. */
export function requireContent(objects: Objects, path: string, entry: Entry | null): void {
  const absence = absenceOf(objects, entry);
  if (absence && entry?.type === "file") throw new MissingObject(entry.hash, path, absence);
}

export function object({ engine: { store }, log }: Scope, hash: string, reachable = true): Bytes {
  if (reachable && HASH_PATTERN.test(hash) && store.objects.has(hash))
    return { size: store.objects.size(hash), pieces: store.objects.stream(hash) };
  // An invite learns only what its session's ops say.
  const absence = HASH_PATTERN.test(hash) && (reachable ? store.objects.absence(hash) : log.claims.on(hash));
  if (absence) throw new MissingObject(hash, undefined, absence);
  throw new RespoolError(
    "NOT_FOUND",
    `There is no object ${hash}.`,
    "Give the full hash, as the `tree` route lists it.",
  );
}

/** An object of one shared session, which is all that an invite reaches. */
export async function heldObject(scope: Scope, hash: string): Promise<Bytes> {
  const { engine, log } = scope;
  await (await (await engine.replica.network()).exchange(log.id)).puller.list();
  return object(scope, hash, HASH_PATTERN.test(hash) && log.holdings.has(hash));
}
